//! A PKCS#11 token: finding it, logging in, and noticing that it has gone.

mod keys;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use cryptoki::context::{CInitializeArgs, CInitializeFlags, Pkcs11};
use cryptoki::error::{Error, RvError};
use cryptoki::session::{Session, SessionState, UserType};
use cryptoki::slot::{Slot, TokenInfo};
use cryptoki::types::AuthPin;

pub use self::keys::{KeyUse, OaepHash};
use crate::error::brief;
use crate::{HardwareError, Result};

/// The variables by which modules find their tokens. None holds a secret.
pub const MODULE_VARIABLES: &[&str] = &[
    "OPENSC_CONF",
    "P11_KIT_SERVER_ADDRESS",
    "PCSCLITE_CSOCK_NAME",
    "PKCS11SPY",
    "PKCS11SPY_OUTPUT",
    "SOFTHSM2_CONF",
    "TPM2_PKCS11_BACKEND",
    "TPM2_PKCS11_STORE",
    "TPM2_PKCS11_TCTI",
    "YUBIHSM_PKCS11_CONF",
];

/// A module is initialised once in a process, and never unloaded. A login belongs to the whole
/// process too, so this lock is held through each operation: none meets a login half done.
static MODULES: Mutex<BTreeMap<PathBuf, Pkcs11>> = Mutex::new(BTreeMap::new());

/// A token that is plugged in. No PIN has been tried on it.
pub struct Reader {
    module: Pkcs11,
    slot: Slot,
    info: TokenInfo,
}

impl Reader {
    /// Finds a token by its label, since slots move. With `serial`, no other of that label will do.
    pub fn find(module: &Path, label: &str, serial: Option<&str>) -> Result<Self> {
        let mut modules = lock(&MODULES);
        let module = match modules.get(module) {
            Some(loaded) => loaded.clone(),
            None => modules.entry(module.to_owned()).or_insert(load(module)?).clone(),
        };
        let (mut named, others): (Vec<_>, Vec<_>) = (module.get_slots_with_token()?.into_iter())
            .filter_map(|slot| Some((slot, module.get_token_info(slot).ok()?)))
            .filter(|(_, info)| info.token_initialized())
            .partition(|(_, info)| info.label() == label);
        if named.is_empty() {
            let others = others.iter().map(|(_, info)| info.label().to_owned()).collect();
            return Err(HardwareError::Absent { label: label.to_owned(), others });
        }
        named.retain(|(_, info)| serial.is_none_or(|serial| info.serial_number() == serial));
        match (named.pop(), named.is_empty()) {
            (Some((slot, info)), true) => Ok(Self { module, slot, info }),
            (Some(_), false) => Err(HardwareError::Ambiguous(label.to_owned())),
            (None, _) => Err(HardwareError::OtherToken(label.to_owned())),
        }
    }

    /// Tries `pin` once, unless a wrong one would lock the token.
    pub fn log_in(self, pin: &str) -> Result<Token> {
        let label = self.info.label().to_owned();
        if self.info.user_pin_locked() {
            return Err(HardwareError::PinLocked(label));
        }
        if self.info.user_pin_final_try() {
            return Err(HardwareError::LastAttempt(label));
        }
        let session = match self.info.write_protected() {
            true => self.module.open_ro_session(self.slot)?,
            false => self.module.open_rw_session(self.slot)?,
        };
        let token = Token { reader: self, session: Mutex::new(session) };
        token.log_in_anew(pin).and(Ok(token))
    }
}

/// A token that has accepted its PIN. The PIN is not kept.
pub struct Token {
    reader: Reader,
    session: Mutex<Session>,
}

impl Token {
    /// What tells it from another of the same label.
    pub fn serial(&self) -> &str {
        self.reader.info.serial_number()
    }

    /// Logs out first, since a token that is logged in would accept any PIN. That also unloads
    /// the keys from a TPM, which has room for only three.
    pub fn log_in_anew(&self, pin: &str) -> Result<()> {
        use RvError::{PinIncorrect, PinInvalid, PinLenRange, PinLocked};
        self.with_session(|session| {
            if is_logged_in(session)? {
                session.logout()?;
            }
            session.login(UserType::User, Some(&AuthPin::from(pin))).map_err(|error| match error {
                Error::Pkcs11(PinIncorrect | PinInvalid | PinLenRange, _) => {
                    HardwareError::WrongPin
                }
                Error::Pkcs11(PinLocked, _) => {
                    HardwareError::PinLocked(self.reader.info.label().to_owned())
                }
                other => other.into(),
            })
        })
    }

    /// Fails once the token is removed, or logged out.
    pub fn check(&self) -> Result<()> {
        let Reader { module, slot, info } = &self.reader;
        let answers = self.with_session(|session| {
            // A module may answer the rest from memory. Random bytes come from the device.
            if info.rng() {
                session.generate_random_slice(&mut [0])?;
            }
            Ok(module.get_token_info(*slot)?.serial_number() == self.serial()
                && is_logged_in(session)?)
        });
        match answers {
            Ok(true) => Ok(()),
            _ => Err(HardwareError::Gone(info.label().to_owned())),
        }
    }

    fn with_session<T>(&self, act: impl FnOnce(&Session) -> Result<T>) -> Result<T> {
        let _turn = lock(&MODULES);
        act(&lock(&self.session))
    }
}

fn load(path: &Path) -> Result<Pkcs11> {
    let unusable = |error| HardwareError::Module { module: path.to_owned(), cause: brief(&error) };
    let module = Pkcs11::new(path).map_err(unusable)?;
    match module.initialize(CInitializeArgs::new(CInitializeFlags::OS_LOCKING_OK)) {
        // Two paths can name one library.
        Ok(()) | Err(Error::Pkcs11(RvError::CryptokiAlreadyInitialized, _)) => Ok(module),
        Err(error) => Err(unusable(error)),
    }
}

fn is_logged_in(session: &Session) -> Result<bool> {
    let state = session.get_session_info()?.session_state();
    Ok(matches!(state, SessionState::RoUser | SessionState::RwUser))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
