//! Named secrets, their history and their projects.
//!
//! Each project is a space of the store, and each change to a secret is one record that holds its whole new state.
//! [`Vault`] folds those records into a view. Changing it takes two steps: a `plan_` method checks the request and
//! returns a [`Change`], and [`Vault::commit`] stores that. Between them the caller can ask, or write a receipt.

mod allowance;
mod captures;
mod change;
mod copy;
mod error;
mod export;
mod history;
mod host;
pub mod import;
mod layers;
mod name;
mod placement;
mod record;
mod scope;
mod secret;
mod sharing;
mod value;
mod vault;

pub use captures::{Capture, Captures};
pub use change::{Change, Difference, Edit, Imported, Incoming};
pub use error::VaultError;
pub use export::to_dotenv;
pub use host::Host;
pub use layers::{Received, shared_project};
pub use name::{GLOBAL, Label, ProjectName, SecretName};
pub use placement::Placement;
pub use scope::Scope;
pub use secret::{Revision, Secret, Source, State};
pub use value::Value;
pub use vault::Vault;
