//! Capabilities. All of them hold within the sandbox's user namespace only, and each call changes one thread.

use rustix::io::{Errno, Result};
use rustix::thread::{
    CapabilitiesSecureBits, CapabilitySet, CapabilitySets, capabilities,
    configure_capability_in_ambient_set, remove_capability_from_bounding_set, set_capabilities,
    set_capabilities_secure_bits, set_no_new_privs,
};

const FOR_INIT: [CapabilitySet; 5] = [
    CapabilitySet::SYS_ADMIN,
    CapabilitySet::SYS_PTRACE,
    CapabilitySet::NET_ADMIN,
    CapabilitySet::NET_BIND_SERVICE,
    CapabilitySet::SETPCAP,
];

/// An ordinary user would lose them on starting the init.
pub(super) fn keep_for_init() -> Result<()> {
    let held = capabilities(None)?;
    set_capabilities(None, CapabilitySets { inheritable: FOR_INIT.into_iter().collect(), ..held })?;
    FOR_INIT.into_iter().try_for_each(|kept| configure_capability_in_ambient_set(kept, true))
}

/// Emptying the inheritable set empties the ambient one too.
pub(super) fn keep_only(kept: CapabilitySet) -> Result<()> {
    let inheritable = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable })
}

/// Nothing that this thread starts can get one back, not even as root or from a set-user-ID file.
pub(super) fn drop_for_good() -> Result<()> {
    // By number, so that those of a newer kernel go too.
    for number in 0..u64::BITS {
        match remove_capability_from_bounding_set(CapabilitySet::from_bits_retain(1 << number)) {
            Err(Errno::INVAL) => break,
            removed => removed?,
        }
    }
    set_capabilities_secure_bits(
        CapabilitiesSecureBits::NO_ROOT | CapabilitiesSecureBits::NO_ROOT_LOCKED,
    )?;
    keep_only(CapabilitySet::empty())?;
    set_no_new_privs(true)
}
