use std::io::{self, Read};
use std::{fs, thread};

use tacita_blobs::{BlobError, Content, MAX_PACK, inventory};
use tacita_pack::{IdKey, MAX_CHUNK};
use tacita_store::{Progress, StoreError};

use crate::support::{Device, keep, noise};

fn fields(content: Content) -> (u64, u8, minicbor::bytes::ByteVec) {
    minicbor::decode(&minicbor::to_vec(content).unwrap()).unwrap()
}

#[test]
fn streams_of_any_length_come_back() {
    let device = Device::new();
    let streams = [0, 1, 512 << 10, (512 << 10) + 1, 2 << 20, 17 << 20].map(|n| noise(n as u64, n));
    let (contents, added) = device.try_save(streams.each_ref().map(Vec::as_slice)).unwrap();
    for (content, bytes) in contents.iter().zip(&streams) {
        assert!(content.len() == bytes.len() as u64 && device.holds(content, bytes));
    }
    let packs = inventory(&device.store, device.space).unwrap().live;
    assert_eq!(packs.iter().map(|pack| pack.size).sum::<u64>(), added);
    assert!(packs.len() > 1 && packs.iter().all(|pack| pack.size <= MAX_PACK));
    assert!(device.drafts().is_empty());
    let too_long = device.blobs().read_to_vec(&contents[2], 1000);
    assert!(matches!(too_long, Err(BlobError::TooLarge { limit: 1000 })));
}

#[test]
fn a_long_list_is_itself_listed() {
    let device = Device::new();
    let ids = IdKey::new(&device.store.space_key(device.space, "chunk ids").unwrap());
    // A chunk whose id ends a list as early as can be.
    let mut chunk = vec![0; MAX_CHUNK];
    while ids.id(&chunk).0[0] != 0 {
        let next = ids.id(&chunk[..32]);
        chunk[..32].copy_from_slice(&next.0);
    }
    for (chunks, depth) in [(32, 1), (33, 2)] {
        let bytes = chunk.repeat(chunks);
        let (content, _) = device.save(&bytes);
        assert_eq!(fields(content).1, depth);
        assert_eq!(device.prune().bytes_freed, 0);
        assert!(device.holds(&content, &bytes));
    }
}

#[test]
fn only_what_changed_is_stored_again() {
    let device = Device::new();
    let mut bytes = noise(1, 8 << 20);
    let (content, _) = device.save(&bytes);
    assert_eq!(device.save(&bytes), (content, 0));

    let (blobs, progress) = (device.blobs(), Progress::default());
    let writer = blobs.writer(&progress).unwrap();
    assert_eq!(writer.put_bytes(&bytes).unwrap(), content);
    assert!(writer.reuse(&content).unwrap());
    assert_eq!(progress.stage().done, 0);

    bytes.insert(100_000, 0);
    let (edited, added) = device.save(&bytes);
    assert!(added < 600_000 && device.holds(&edited, &bytes), "{added}");
}

#[test]
fn another_space_shares_no_ids() {
    assert_ne!(Device::new().save(b"the same").0, Device::new().save(b"the same").0);
}

#[test]
fn threads_share_one_writer() {
    let device = Device::new();
    let (blobs, progress) = (device.blobs(), Progress::default());
    let writer = blobs.writer(&progress).unwrap();
    let files: Vec<_> = (0..200).map(|seed| noise(seed, 100)).collect();
    let put_all = || {
        let put = |file: &Vec<u8>| writer.put(&mut &file[..]).unwrap();
        let contents: Vec<_> = files.iter().map(put).collect();
        // Whichever thread wrote a chunk, this one's commit must cover it.
        writer.commit(contents.iter().map(keep).collect()).unwrap();
        assert!(contents.iter().zip(&files).all(|(c, f)| blobs.read_to_vec(c, 100).unwrap() == *f));
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(put_all))));
    assert_eq!(progress.stage().done, 4 * 200 * 100);
    assert!(writer.flush().unwrap() < 2 * 200 * (100 + 72 + 40));
}

#[test]
fn a_failing_source_or_sink_is_told_apart_and_harms_nothing() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }
    let device = Device::new();
    let (blobs, progress, bytes) = (device.blobs(), Progress::default(), noise(1, 7 << 20));
    let writer = blobs.writer(&progress).unwrap();
    assert!(matches!(writer.put(&mut bytes.chain(Broken)), Err(BlobError::Source(_))));
    let content = writer.put(&mut &bytes[..]).unwrap();
    writer.commit(vec![keep(&content)]).unwrap();

    let too_small = blobs.read(&content, &mut &mut vec![0; 1 << 20][..], &progress);
    assert!(matches!(too_small, Err(BlobError::Sink(_))));
    assert!(device.holds(&content, &bytes));
}

#[test]
fn a_cancelled_writer_leaves_nothing() {
    let device = Device::new();
    let (blobs, progress) = (device.blobs(), Progress::default());
    let writer = blobs.writer(&progress).unwrap();
    writer.put_bytes(&noise(1, 1 << 20)).unwrap();
    assert!(!device.drafts().is_empty());
    progress.cancel();
    assert!(matches!(writer.flush(), Err(BlobError::Store(StoreError::Cancelled))));
    drop(writer);
    assert!(device.drafts().is_empty() && device.packs().is_empty());
}

#[test]
fn a_new_epoch_seals_new_packs_and_stores_nothing_again() {
    let device = Device::new();
    let (old, _) = device.save(b"before");
    let old_pack = device.only_pack();
    device.store.rotate().unwrap();
    assert_eq!(device.save(b"before"), (old, 0));
    let (new, _) = device.save(b"after");
    let epochs: Vec<_> =
        device.packs().iter().map(|p| fs::read(p).unwrap()[1..33].to_vec()).collect();
    assert!(epochs[0] != epochs[1] && old_pack.exists());
    assert!(device.holds(&old, b"before") && device.holds(&new, b"after"));
}

#[test]
fn content_that_lies_about_itself_is_refused() {
    let device = Device::new();
    for length in [100, 1 << 20] {
        let (content, _) = device.save(&noise(1, length));
        let (length, depth, id) = fields(content);
        for (length, depth) in
            [(length - 1, depth), (length + 1, depth), (length, depth ^ 1), (length, 99)]
        {
            let cbor = minicbor::to_vec((length, depth, &id)).unwrap();
            let forged: Content = minicbor::decode(&cbor).unwrap();
            assert!(
                matches!(device.load(&forged), Err(BlobError::Malformed(_))),
                "{length} {depth}"
            );
        }
    }
}
