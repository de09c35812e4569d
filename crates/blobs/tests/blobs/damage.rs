use std::fs::{self, File};
use std::path::Path;

use tacita_blobs::{BlobError, PackId, adopt_pack, read_pack};
use tacita_pack::{Builder, Compressor, Encoder, IdKey, PackError, PackKey, Zstd};
use tacita_store::{NewRecord, Progress};

use crate::support::{Device, files_in, flip, keep, noise};

type Harm = fn(&Path);

/// For a pack of 4 KiB that holds one chunk of 1,000 bytes.
const HARMS: [(&str, Harm); 10] = [
    ("deleted", |pack| fs::remove_file(pack).unwrap()),
    ("emptied", |pack| resize(pack, 0)),
    ("cut", |pack| resize(pack, 4095)),
    ("extended", |pack| resize(pack, 4097)),
    ("version", |pack| flip(pack, 0)),
    ("epoch", |pack| flip(pack, 9)),
    ("chunk", |pack| flip(pack, 500)),
    ("padding", |pack| flip(pack, 2000)),
    ("index", |pack| flip(pack, -100)),
    ("chunk, with its time put back", |pack| {
        let modified = fs::metadata(pack).unwrap().modified().unwrap();
        flip(pack, 500);
        File::open(pack).unwrap().set_modified(modified).unwrap();
    }),
];

fn resize(pack: &Path, size: u64) {
    File::options().write(true).open(pack).unwrap().set_len(size).unwrap();
}

fn id_of(pack: &Path) -> PackId {
    pack.file_name().unwrap().to_str().unwrap().parse().unwrap()
}

#[test]
fn what_is_reported_as_stored_restores_whatever_happened_before() {
    let (device, bytes) = (Device::new(), noise(1, 1000));
    let (content, _) = device.save(&bytes);
    for (name, harm) in HARMS {
        let pack = device.only_pack();
        harm(&pack);
        assert_eq!(device.save(&bytes), (content, 4096), "{name}");
        assert!(device.holds(&content, &bytes), "{name}");

        let report = device.check();
        let named = if name == "deleted" { &report.missing } else { &report.damaged };
        assert_eq!((&named[..], report.lost_chunks), (&[id_of(&pack)][..], 0), "{name}");
        device.prune();
        assert!(device.check().is_sound(), "{name}");
    }
}

#[test]
fn a_loss_is_an_error_until_a_good_copy_is_adopted() {
    let (device, bytes) = (Device::new(), noise(1, 1000));
    let (content, _) = device.save(&bytes);
    let (home, pack, blobs) = (device.store.home(), device.only_pack(), device.blobs());
    let id = id_of(&pack);
    let copy = read_pack(home, device.space, id).unwrap();
    for (name, harm) in HARMS {
        harm(&pack);
        let is_readable = ["extended", "padding"].contains(&name);
        match device.load(&content) {
            Ok(loaded) => assert!(is_readable && loaded == bytes, "{name}"),
            Err(error) => {
                assert!(!is_readable && matches!(error, BlobError::Lost { .. }), "{name}")
            }
        }
        assert_eq!(device.check().lost_chunks, u64::from(!is_readable), "{name}");
        assert!(read_pack(home, device.space, id).is_err(), "{name}");
        if !is_readable {
            assert!(
                !blobs.writer(&Progress::default()).unwrap().reuse(&content).unwrap(),
                "{name}"
            );
            assert_eq!(device.prune().bytes_freed, 0, "{name}");
        }
        assert!(adopt_pack(home, device.space, id, &copy[1..]).is_err());
        adopt_pack(home, device.space, id, &copy).unwrap();
        assert!(device.check().is_sound(), "{name}");
    }
}

#[test]
fn a_long_stream_is_not_reused_if_any_part_is_damaged() {
    let (device, mut bytes) = (Device::new(), noise(1, 1 << 20));
    device.save(&bytes);
    let first_pack = device.only_pack();
    bytes.extend(noise(2, 1 << 20));
    let (content, _) = device.save(&bytes);
    flip(&first_pack, 100);
    assert!(!device.blobs().writer(&Progress::default()).unwrap().reuse(&content).unwrap());
    device.save(&bytes);
    assert!(device.holds(&content, &bytes));
}

#[test]
fn damage_while_a_writer_pauses_fails_its_commit() {
    let device = Device::new();
    let (content, _) = device.save(&noise(1, 1000));
    let (blobs, progress) = (device.blobs(), Progress::default());
    let writer = blobs.writer(&progress).unwrap();
    assert!(writer.reuse(&content).unwrap());
    flip(&device.only_pack(), 500);
    assert!(matches!(writer.commit(vec![keep(&content)]), Err(BlobError::Lost { .. })));
    assert!(matches!(writer.flush(), Err(BlobError::Abandoned { .. })));
}

#[test]
fn a_cut_or_altered_cache_is_made_again() {
    let (device, bytes) = (Device::new(), noise(1, 1000));
    let (content, _) = device.save(&bytes);
    let cache = files_in(&device.store.home().path().join("cache")).pop_first().unwrap();
    let harms: [Harm; 3] = [|c| resize(c, 0), |c| flip(c, 70), |c| fs::remove_file(c).unwrap()];
    for harm in harms {
        harm(&cache);
        let harmed = fs::read(&cache).ok();
        assert!(device.holds(&content, &bytes));
        assert_eq!(device.save(&bytes), (content, 0));
        assert_ne!(fs::read(&cache).ok(), harmed);
    }
}

#[test]
fn a_compressor_fault_stores_nothing() {
    struct Faulty(Zstd);
    impl Compressor for Faulty {
        fn compress(&mut self, chunk: &[u8], frame: &mut Vec<u8>) -> Result<(), PackError> {
            self.0.compress(&[&[!chunk[0]], &chunk[1..]].concat(), frame)
        }
    }
    let device = Device::new();
    let blobs = device.blobs().with_compressor(|| Box::new(Faulty(Zstd::default())));
    let progress = Progress::default();
    let writer = blobs.writer(&progress).unwrap();
    let text = b"compressible ".repeat(99);
    assert!(matches!(writer.put_bytes(&text), Err(BlobError::CompressorFault)));
    assert!(writer.put_bytes(&text).is_err() && writer.flush().is_err());
    assert!(device.packs().is_empty());
}

#[test]
fn another_members_pack_is_decoded_before_it_is_believed() {
    let device = Device::new();
    let other = device.sibling();
    let (epoch, key) = other.store.sealing_key(other.space, "packs").unwrap();
    let key = PackKey::new(other.space, epoch, key);
    let ids = IdKey::new(&other.store.space_key(other.space, "chunk ids").unwrap());
    let (mut builder, mut encoder) = (Builder::new(&key), Encoder::new(Box::new(Zstd::default())));
    builder.add(&key, &encoder.encode(ids.id(b"genuine"), b"swapped").unwrap()).unwrap();
    let adopt = |pack: &[u8]| adopt_pack(other.store.home(), other.space, PackId::of(pack), pack);
    let (id, size) = builder.finish(&key, adopt).unwrap();
    let body = minicbor::to_vec([(id, size)]).unwrap();
    other.store.append(other.space, vec![NewRecord::new("pack", "", vec![], body.into())]).unwrap();

    device.pull(&other);
    let (content, added) = device.save(b"genuine");
    assert!(added > 0 && device.holds(&content, b"genuine"));
    assert_eq!(device.check().damaged, [id]);
}
