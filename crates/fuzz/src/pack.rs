//! Packs: as they are written, as a remote damages them, and as a member with the key forges them.

use std::cell::RefCell;

use tacita_core::{ControlId, SealKey, SpaceId};
use tacita_pack::{
    Builder, ChunkId, Compressor, Decoder, Encoder, Entry, HEADER, IdKey, PackError, PackId,
    PackKey, Zstd, epoch_of, read_index,
};

use crate::input::{Input, field};

const SPACE: [u8; 32] = [1; 32];
const EPOCH: [u8; 32] = [2; 32];
const KEY: [u8; 32] = [3; 32];

thread_local! {
    // Both outlive a pack in the product too, so what one chunk leaves behind must not reach the next.
    static ENCODER: RefCell<Encoder> = Encoder::new(Box::<Zstd>::default()).into();
    static DECODER: RefCell<Decoder> = RefCell::default();
}

pub(crate) fn check(bytes: &[u8]) {
    let mut input = Input(bytes);
    let (is_forged, count) = (input.below(2) == 1, input.below(8));
    let chunks: Vec<_> = (0..count).map(|_| chunk(&mut input)).collect();
    let whole: Vec<_> = chunks.iter().cloned().map(Some).collect();
    if is_forged {
        // `read` asserts that whatever decodes is the chunk that its id names.
        let is_unedited = input.is_empty();
        let found = read(&forge(&chunks, &mut input));
        return assert!(found == Some(whole) || !is_unedited, "the format is not as documented");
    }
    let pack = build(&chunks);
    assert_eq!(read(&pack).as_ref(), Some(&whole), "a pack gives back its chunks");

    let damaged = input.edit(&pack);
    assert_eq!(PackId::of(&damaged) == PackId::of(&pack), damaged == pack);
    if let Some(found) = read(&damaged) {
        assert_eq!(found.len(), whole.len(), "damage hid a chunk");
        assert!(found.iter().zip(&whole).all(|(found, chunk)| found.is_none() || found == chunk));
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let chunks = [field("one"), vec![0], field("and another "), vec![40]].concat();
    let tails: [(u8, &[u8]); 4] = [
        (0, &[]),
        (0, &[0, 0, 99, 1, 7]),
        (1, &[]),
        (1, &[0, 5, 0, 0, 4, 1, 9, 4, 0, 0, 35, 1, 1]),
    ];
    tails.iter().map(|(mode, tail)| [&[*mode, 2], &chunks[..], tail].concat()).collect()
}

fn key() -> PackKey {
    let key = SealKey::from_bytes(&KEY);
    PackKey::new(SpaceId::from_bytes(SPACE), ControlId::from_bytes(EPOCH), key)
}

fn id(chunk: &[u8]) -> ChunkId {
    IdKey::new(&KEY).id(chunk)
}

fn chunk(input: &mut Input<'_>) -> Vec<u8> {
    [input.field(), b"."].concat().repeat(1 + input.below(64))
}

fn build(chunks: &[Vec<u8>]) -> Vec<u8> {
    let (key, mut pack) = (key(), Vec::new());
    let mut builder = Builder::new(&key);
    for chunk in chunks {
        ENCODER
            .with_borrow_mut(|encoder| builder.add(&key, &encoder.encode(id(chunk), chunk)?))
            .expect("a chunk is taken");
    }
    let keep = |bytes: &[u8]| {
        pack.extend_from_slice(bytes);
        Ok::<_, PackError>(())
    };
    let named = builder.finish(&key, keep).expect("a pack is finished");
    assert_eq!(named, (PackId::of(&pack), pack.len() as u64));
    pack
}

/// Writes a pack from `docs/format.md` alone, editing each part before it is sealed.
fn forge(chunks: &[Vec<u8>], input: &mut Input<'_>) -> Vec<u8> {
    let mut pack = [&[1], &EPOCH[..]].concat();
    let mut append = |kind: u8, id: &[u8], plain: &[u8]| {
        let context = [&SPACE[..], &EPOCH, &[kind], id].concat();
        let sealed = SealKey::from_bytes(&KEY)
            .seal(&context, &Input(input.field()).edit(plain))
            .expect("seals");
        pack.extend(&sealed[1..]);
        sealed.len() as u32 - 1
    };
    let mut index = Vec::new();
    for chunk in chunks {
        let mut frame = Vec::new();
        Zstd::default().compress(chunk, &mut frame).expect("compresses");
        let sealed =
            append(0, &id(chunk).0, if frame.len() < chunk.len() { &frame } else { chunk });
        index.extend(id(chunk).0);
        index.extend([sealed, chunk.len() as u32].map(u32::to_be_bytes).as_flattened());
    }
    append(1, &[], &[]);
    append(2, &[], &index);
    append(3, &[], &(chunks.len() as u32).to_be_bytes());
    pack
}

/// Each chunk that the index lists, unless it is refused.
fn read(pack: &[u8]) -> Option<Vec<Option<Vec<u8>>>> {
    epoch_of(pack.first_chunk::<HEADER>()?).ok()?;
    // Reading outside the pack panics here: no entry may point there.
    let read_at = |buffer: &mut [u8], offset: u64| {
        buffer.copy_from_slice(&pack[offset as usize..][..buffer.len()]);
        Ok::<_, PackError>(())
    };
    let (key, ids) = (key(), IdKey::new(&KEY));
    let decode = |decoder: &mut Decoder, entry: &Entry| {
        if decoder.decode(&key, &ids, entry, read_at).is_err() {
            assert!(decoder.chunk().is_empty(), "a refused chunk is still held");
            return None;
        }
        assert_eq!((id(decoder.chunk()), decoder.chunk().len()), (entry.id, entry.length as usize));
        Some(decoder.chunk().to_vec())
    };
    let index = read_index(&key, pack.len() as u64, read_at).ok()?;
    Some(DECODER.with_borrow_mut(|decoder| index.iter().map(|it| decode(decoder, it)).collect()))
}
