use std::collections::HashSet;

use tacita_core::{ControlId, SealKey, SpaceId};
use tacita_pack::{
    Builder, ChunkId, Compressor, Decoder, Encoder, Entry, HEADER, IdKey, MAX_CHUNK, MAX_PACK,
    PackError, PackId, PackKey, Zstd, epoch_of, read_index,
};

use crate::noise;

const SEALING: usize = SealKey::OVERHEAD - 1;

fn key_of(space: u8, epoch: u8) -> PackKey {
    let (space, epoch) = (SpaceId::from_bytes([space; 32]), ControlId::from_bytes([epoch; 32]));
    PackKey::new(space, epoch, SealKey::from_bytes(&[3; 32]))
}

fn key() -> PackKey {
    key_of(1, 2)
}

fn ids() -> IdKey {
    IdKey::new(&[4; 32])
}

fn pack_named<'a>(chunks: impl IntoIterator<Item = (ChunkId, &'a [u8])>) -> Vec<u8> {
    let (key, mut encoder) = (key(), Encoder::new(Box::new(Zstd::default())));
    let (mut builder, mut pack) = (Builder::new(&key), Vec::new());
    let mut write = |bytes: &[u8]| {
        pack.extend_from_slice(bytes);
        Ok::<_, PackError>(())
    };
    for (id, chunk) in chunks {
        builder.add(&key, &encoder.encode(id, chunk).unwrap()).unwrap();
        if builder.is_full() {
            break;
        }
        builder.drain(&mut write).unwrap();
    }
    let named = builder.finish(&key, write).unwrap();
    assert_eq!(named, (PackId::of(&pack), pack.len() as u64));
    pack
}

fn pack(chunks: &[Vec<u8>]) -> Vec<u8> {
    pack_named(chunks.iter().map(|chunk| (ids().id(chunk), &chunk[..])))
}

fn reader(pack: &[u8]) -> impl Fn(&mut [u8], u64) -> Result<(), PackError> {
    |buffer, offset| {
        let bytes = pack.get(offset as usize..offset as usize + buffer.len());
        buffer.copy_from_slice(bytes.ok_or(PackError::Damaged)?);
        Ok(())
    }
}

fn index(pack: &[u8]) -> Vec<Entry> {
    read_index(&key(), pack.len() as u64, reader(pack)).unwrap()
}

fn unpack(key: &PackKey, pack: &[u8]) -> Result<Vec<Vec<u8>>, PackError> {
    let mut decoder = Decoder::default();
    let decode = |entry: &Entry| {
        decoder.decode(key, &ids(), entry, reader(pack)).map(|()| decoder.chunk().to_vec())
    };
    read_index(key, pack.len() as u64, reader(pack))?.iter().map(decode).collect()
}

#[test]
fn chunks_come_back_from_a_padded_pack() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let chunk = |rng: &mut fastrand::Rng| {
            let longest = MAX_CHUNK >> rng.u8(..20);
            let length = rng.usize(1..=longest);
            let period = rng.usize(1..=2 * length).min(length);
            noise(rng.u64(..), period).repeat(length / period)
        };
        let chunks: Vec<_> = (0..rng.usize(1..25)).map(|_| chunk(&mut rng)).collect();
        let pack = pack(&chunks);
        assert!(unpack(&key(), &pack).unwrap() == chunks);
        let significant_bits = pack.len().ilog2() - pack.len().trailing_zeros();
        assert!(pack.len() >= 4096 && significant_bits <= 5, "{} bytes", pack.len());
    }
}

#[test]
fn a_full_pack_is_within_the_limit() {
    let chunk = noise(1, MAX_CHUNK);
    let pack = pack_named(std::iter::repeat((ids().id(&chunk), &chunk[..])));
    assert!((MAX_PACK * 9 / 10..=MAX_PACK).contains(&(pack.len() as u64)));
}

#[test]
fn only_what_gains_is_compressed() {
    let text = b"the same words again and again ".repeat(5000);
    let repeated_noise = noise(2, 20_000).repeat(10);
    let entries = index(&pack(&[noise(1, 200_000), text, repeated_noise]));
    let sizes: Vec<_> = entries.iter().map(|entry| entry.sealed as usize - SEALING).collect();
    assert!(sizes[0] == 200_000 && sizes[1] < 200 && sizes[2] < 50_000, "{sizes:?}");
}

#[test]
fn no_change_to_a_pack_gives_other_chunks() {
    let chunks = [noise(1, 300), b"text ".repeat(90), vec![1]];
    let pack = pack(&chunks);
    let last = index(&pack)[2];
    let padding = (last.offset + last.sealed) as usize..pack.len() - 2 * SEALING - 3 * 40 - 4;
    for at in (HEADER..pack.len()).filter(|at| !padding.contains(at)) {
        let mut flipped = pack.clone();
        flipped[at] ^= 1 << (at % 8);
        assert_eq!(unpack(&key(), &flipped), Err(PackError::Damaged), "byte {at}");
        assert_eq!(unpack(&key(), &pack[..at]), Err(PackError::Damaged), "cut at {at}");
    }
    for length in 0..300 {
        assert_eq!(unpack(&key(), &noise(2, length)), Err(PackError::Damaged));
    }
}

#[test]
fn chunks_cannot_be_reordered() {
    let mut pack = pack(&[noise(1, 500), noise(2, 500)]);
    pack[HEADER..][..2 * (500 + SEALING)].rotate_left(500 + SEALING);
    for entry in index(&pack) {
        let decoded = Decoder::default().decode(&key(), &ids(), &entry, reader(&pack));
        assert_eq!(decoded, Err(PackError::Damaged));
    }
}

#[test]
fn space_epoch_and_version_are_authenticated() {
    let pack = pack(&[noise(1, 10)]);
    assert_eq!(unpack(&key_of(9, 2), &pack), Err(PackError::Damaged));
    assert_eq!(unpack(&key_of(1, 9), &pack), Err(PackError::Damaged));
    let mut header = *pack.first_chunk().unwrap();
    assert_eq!(epoch_of(&header), Ok(ControlId::from_bytes([2; 32])));
    header[0] = 2;
    assert_eq!(epoch_of(&header), Err(PackError::Newer(2)));
}

#[test]
fn a_good_seal_around_the_wrong_bytes_is_refused() {
    let pack = pack_named([(ids().id(b"promised"), &b"supplied"[..])]);
    assert_eq!(unpack(&key(), &pack), Err(PackError::Damaged));
}

#[test]
fn decoding_stops_at_the_length_in_the_index() {
    let pack = pack(&[vec![0; MAX_CHUNK]]);
    let mut decoder = Decoder::default();
    for length in [100, MAX_CHUNK as u32 - 1, u32::MAX] {
        let entry = Entry { length, ..index(&pack)[0] };
        assert_eq!(decoder.decode(&key(), &ids(), &entry, reader(&pack)), Err(PackError::Damaged));
        assert!(decoder.chunk().is_empty());
    }
}

/// Only a holder of the key can make these, but another member is one.
#[test]
fn no_authentic_index_points_outside_its_pack() {
    let mut rng = fastrand::Rng::with_seed(2);
    let seal = |kind: u8, plain: &[u8]| {
        let context = [&[1; 32][..], &[2; 32], &[kind]].concat();
        SealKey::from_bytes(&[3; 32]).seal(&context, plain).unwrap().split_off(1)
    };
    let mut number = || [0, 1, 73, 200, 200, 900, 1 << 19, 1 << 20, u32::MAX][rng.usize(..9)];
    let mut accepted = 0;
    for round in 0..1500 {
        let entry = [&[0; 32][..], &number().to_be_bytes(), &number().to_be_bytes()].concat();
        let count = if round % 4 == 0 { number() } else { 2 };
        let pack =
            [vec![0; 1000], seal(2, &entry.repeat(2)), seal(3, &count.to_be_bytes())].concat();
        for entry in read_index(&key(), pack.len() as u64, reader(&pack)).unwrap_or_default() {
            assert!(entry.offset + entry.sealed <= 1000 && entry.length as usize <= MAX_CHUNK);
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}

#[test]
fn nothing_marks_where_a_chunk_starts() {
    let pack = pack(&(0..60).map(|seed| noise(seed, 50)).collect::<Vec<_>>());
    for shift in 0..SEALING {
        let at = |entry: &Entry| pack[entry.offset as usize + shift - 1];
        assert!(index(&pack).iter().map(at).collect::<HashSet<_>>().len() > 20, "byte {shift}");
    }
}

#[test]
fn a_compressor_that_alters_any_byte_is_caught() {
    struct Faulty(Zstd, usize);
    impl Compressor for Faulty {
        fn compress(&mut self, chunk: &[u8], frame: &mut Vec<u8>) -> Result<(), PackError> {
            let mut altered = chunk.to_vec();
            altered[self.1] ^= 1;
            self.0.compress(&altered, frame)
        }
    }
    let chunk = b"compressible ".repeat(20);
    for at in 0..chunk.len() {
        let mut encoder = Encoder::new(Box::new(Faulty(Zstd::default(), at)));
        assert_eq!(
            encoder.encode(ids().id(&chunk), &chunk).err(),
            Some(PackError::CompressorFault)
        );
    }
}
