use std::time::Duration;
use std::{fs, thread};

use tacita_blobs::{BlobError, Pruned, Settled, inventory};
use tacita_store::Progress;

use crate::support::{Device, flip, keep, noise};

#[test]
fn a_lone_writer_frees_space_at_once() {
    let device = Device::new();
    let [kept, sparse, unused] = [1, 2, 3].map(|seed| noise(seed, 700_000));
    let ([kept_content, sparse_content], _) = device.try_save([&kept, &sparse]).unwrap();
    let (unused_content, _) = device.save(&unused);
    assert_eq!(device.prune(), Pruned::default());

    // It has read where the chunks were before they moved.
    let reader = device.blobs();
    reader.read_to_vec(&unused_content, usize::MAX).unwrap();
    device.forget(&sparse_content);
    device.forget(&unused_content);
    let pruned = device.prune();
    assert!((1_350_000..1_500_000).contains(&pruned.bytes_freed), "{pruned:?}");
    assert!(pruned.bytes_waiting == 0 && pruned.awaited.is_empty());
    assert!(reader.read_to_vec(&kept_content, usize::MAX).unwrap() == kept);
    assert!(device.load(&sparse_content).is_err() && device.check().is_sound());
    assert_eq!(inventory(&device.store, device.space).unwrap().deleted.len(), 2);
    assert_eq!(device.prune(), Pruned::default());
}

#[test]
fn many_small_packs_become_one() {
    let device = Device::new();
    let contents: Vec<_> = (0..16).map(|byte| device.save(&[byte]).0).collect();
    device.prune();
    assert_eq!(device.packs().len(), 1);
    assert!((0..).zip(&contents).all(|(byte, content)| device.holds(content, &[byte])));
}

#[test]
fn a_prune_waits_for_a_paused_writer_here() {
    let device = Device::new();
    let (content, _) = device.save(b"reused");
    let (blobs, progress) = (device.blobs(), Progress::default());
    let writer = blobs.writer(&progress).unwrap();
    assert!(writer.reuse(&content).unwrap());
    device.forget(&content);
    thread::scope(|scope| {
        let pruning = scope.spawn(|| device.prune());
        thread::sleep(Duration::from_millis(100));
        writer.commit(vec![keep(&content)]).unwrap();
        drop(writer);
        assert_eq!(pruning.join().unwrap(), Pruned::default());
    });
    assert!(device.holds(&content, b"reused"));
}

#[test]
fn a_prune_waits_for_a_paused_writer_on_another_device() {
    let (a, bytes) = (Device::new(), noise(1, 700_000));
    let ([content, unused], _) = a.try_save([&bytes, &noise(2, 400_000)]).unwrap();
    let b = a.sibling();
    let (blobs, progress) = (a.blobs(), Progress::default());
    let writer = blobs.writer(&progress).unwrap();
    assert!(writer.reuse(&content).unwrap());

    b.forget(&content);
    b.forget(&unused);
    let pruned = b.prune();
    assert!(pruned.bytes_freed == 0 && pruned.bytes_waiting > 1_100_000);
    assert_eq!(pruned.awaited, [a.store.device()]);

    // While its writer is at work, a syncs but promises nothing.
    a.pull(&b);
    assert!(!a.settle().appended);
    b.pull(&a);
    assert_eq!(b.settle(), Settled { awaited: pruned.awaited, ..Settled::default() });

    writer.commit(vec![keep(&content)]).unwrap();
    drop(writer);
    let settled = a.settle();
    assert!(settled.appended && settled.bytes_freed > 350_000 && settled.awaited.is_empty());
    b.pull(&a);
    assert_eq!(b.settle(), Settled { bytes_freed: pruned.bytes_waiting, ..Settled::default() });
    for device in [&a, &b] {
        assert!(device.holds(&content, &bytes) && device.check().is_sound());
        assert_eq!(device.settle(), Settled::default());
    }
    assert_eq!(a.only_pack().file_name(), b.only_pack().file_name());
}

#[test]
fn a_condemned_pack_is_read_but_not_reused_and_waits_for_no_revoked_device() {
    let a = Device::new();
    let ([put_again, carried], _) = a.try_save([b"put again", b"carried"]).unwrap();
    let (b, condemned) = (a.sibling(), a.only_pack());
    a.forget(&put_again);
    a.forget(&carried);
    assert_eq!(a.prune().awaited, [b.store.device()]);

    assert_eq!(a.save(b"put again"), (put_again, 4096));
    let (blobs, progress) = (a.blobs(), Progress::default());
    let writer = blobs.writer(&progress).unwrap();
    assert!(!writer.reuse(&carried).unwrap());
    writer.carry(&carried).unwrap();
    assert_eq!(writer.commit(vec![keep(&carried)]).unwrap().bytes_added, 4096);
    drop(writer);

    a.store.revoke(b.store.device(), None).unwrap();
    assert_eq!(a.settle().bytes_freed, 4096);
    assert!(!condemned.exists() && a.holds(&carried, b"carried") && a.check().is_sound());
}

#[test]
fn devices_that_prune_at_once_keep_a_copy_between_them() {
    let a = Device::new();
    let b = a.sibling();
    let saved = [(&a, 1), (&b, 2)].map(|(d, seed)| d.try_save([b"shared", &noise(seed, 5000)]));
    let [[shared, of_a], [_, of_b]] = saved.map(|saved| saved.unwrap().0);
    let exchange = || {
        for _ in 0..3 {
            a.pull(&b);
            b.pull(&a);
            a.settle();
            b.settle();
        }
    };
    exchange();
    // Each counts on the copy in the pack that the other condemns.
    a.forget(&of_a);
    b.forget(&of_b);
    assert!(a.prune().bytes_waiting > 0 && b.prune().bytes_waiting > 0);
    exchange();
    for device in [&a, &b] {
        assert!(device.holds(&shared, b"shared") && device.check().is_sound());
        assert!(device.load(&of_a).is_err() && device.load(&of_b).is_err());
    }
}

#[test]
fn a_device_that_the_pruner_never_heard_of_saves_what_it_needs() {
    let a = Device::new();
    let (content, _) = a.save(b"wanted");
    let b = a.stranger();
    assert_eq!(b.save(b"wanted"), (content, 0));
    a.forget(&content);
    assert_eq!(a.prune().bytes_freed, 4096);

    b.pull(&a);
    assert!(b.settle().appended);
    a.pull(&b);
    assert!(a.holds(&content, b"wanted") && b.holds(&content, b"wanted"));
}

#[test]
fn nothing_goes_while_a_list_cannot_be_read() {
    let (device, bytes) = (Device::new(), noise(1, 1 << 20));
    let (first, _) = device.save(&bytes);
    let shared = device.only_pack();
    device.save(&[&bytes[..], b"more"].concat());
    device.forget(&first);
    let with_the_list = device.packs().into_iter().find(|pack| *pack != shared).unwrap();
    fs::remove_file(with_the_list).unwrap();
    assert!(matches!(device.try_prune(), Err(BlobError::Lost { .. })));
    assert!(shared.exists());
}

#[test]
fn good_chunks_leave_a_damaged_pack_once_the_lost_one_is_forgotten() {
    let device = Device::new();
    let ([lost, good], _) = device.try_save([&noise(1, 1000), b"good"]).unwrap();
    let damaged = device.only_pack();
    flip(&damaged, 500);
    device.prune();
    assert!(damaged.exists() && device.check().lost_chunks == 1);
    device.forget(&lost);
    device.prune();
    assert!(!damaged.exists() && device.holds(&good, b"good") && device.check().is_sound());
}
