//! Devices that have seen the same records agree, whatever order those came in.

use tacita_store::{SpaceKind, StoreError};

use crate::fleet::Device;

/// Like a sync against a remote that is out of step: control records shuffled and one by one, and
/// a space that cannot be taken yet left for later.
fn gossip(rng: &mut fastrand::Rng, to: &Device, from: &Device) {
    let mut control = from.control();
    rng.shuffle(&mut control);
    let (some, rest) = control.split_at(rng.usize(..control.len()));
    for records in [some, rest, some] {
        to.accept_control(records.to_vec()).unwrap();
    }
    for (_, space) in from.all_spaces() {
        let mut copies = from.copies(space.id);
        rng.shuffle(&mut copies);
        match to.take(&copies) {
            Ok(_) | Err(StoreError::Rejected { .. }) => {}
            Err(other) => panic!("{other}"),
        }
    }
}

#[test]
fn random_histories_converge() {
    for seed in 0..2 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (first, kit, _) = Device::first();
        let devices = [first.restored(&kit), first.joined(&kit), first.joined(&kit), first];
        // The last two are revoked by the first two, and may try the same on each other.
        for step in 0..40 {
            let index = rng.usize(..4);
            let device = &devices[index];
            let space = device.space(SpaceKind::Secrets, ["a", "b"][rng.usize(..2)]);
            let outcome = space.and_then(|space| match rng.u8(..20) {
                0 => device.rotate().map(drop),
                1 if index < 3 => device.revoke(devices[3].device(), None),
                2 if index != 2 => device.revoke(devices[2].device(), None),
                3 if index < 2 => device.adopt(devices[rng.usize(2..4)].device()).map(drop),
                4..7 if index < 2 => device
                    .erase(space, &Vec::from_iter(rng.choice(device.versions(space).into_keys()))),
                7..14 => {
                    gossip(&mut rng, device, &devices[(index + 1 + step % 3) % 4]);
                    Ok(())
                }
                _ => device.append(space, vec![crate::support::record(step.to_string())]).map(drop),
            });
            let is_expected =
                matches!(outcome, Ok(()) | Err(StoreError::Revoked | StoreError::UnknownMember(_)));
            assert!(is_expected, "seed {seed}, step {step}: {outcome:?}");
        }
        for _ in 0..2 {
            for (to, from) in [(2, 0), (3, 0), (0, 2), (0, 3), (1, 0), (0, 1)] {
                gossip(&mut rng, &devices[to], &devices[from]);
            }
        }
        let view = |device: &Device| {
            device.verify().unwrap();
            let revoked = devices.each_ref().map(|other| device.sees_revoked(other));
            let spaces = device.spaces(SpaceKind::Secrets).into_iter();
            (revoked, spaces.map(|space| (space.id, device.versions(space.id))).collect::<Vec<_>>())
        };
        let expected = view(&devices[0]);
        assert!(expected.1.iter().any(|(_, versions)| !versions.is_empty()));
        assert_eq!(view(&devices[1]), expected, "seed {seed}");
        assert_eq!(view(&devices[0].restored(&kit)), expected, "seed {seed}");
    }
}
