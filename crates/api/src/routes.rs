//! The one table of routes. The server's router and its OpenAPI document are made from it.

use http::Method;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use tacita_core::Fingerprint;

use crate::messages::{
    Account, Consistency, ConsistencyQuery, DropQuery, Entries, EntriesQuery, Inclusions,
    InclusionsQuery, ListQuery, LogKey, Login, Page,
};
use crate::names::LARGEST_OBJECT;

/// The most that a member may leave in a drop.
pub const LARGEST_DROP: u64 = 1 << 20;
/// The most that a stranger may put into a drop that a member reserved.
pub const LARGEST_REPLY: u64 = 64 << 10;
/// The most grants and revocations in an account. Revocations may go on to twice as many.
pub const MOST_GRANTS: usize = 5_000;
const LARGEST_LOGIN: u64 = 256 << 10;

/// Describes a type, for the OpenAPI document.
pub type Describe = fn(&mut SchemaGenerator) -> Schema;

/// What a request or a response carries.
#[derive(Clone, Copy)]
pub enum Payload {
    /// No body.
    Nothing,
    /// Opaque bytes.
    Bytes,
    /// UTF-8 text.
    Text,
    /// JSON of the described type.
    Json(Describe),
}

/// One row of the table.
pub struct Description {
    /// The HTTP method.
    pub method: Method,
    /// The path, with its parameters in braces. `{name}` may hold slashes.
    pub template: &'static str,
    /// Whether a request needs a member's two signatures.
    pub signed: bool,
    /// What it does.
    pub summary: &'static str,
    /// The fields of its query.
    pub query: Option<Describe>,
    /// The request's body.
    pub request: Payload,
    /// The most bytes in the request's body.
    pub largest: u64,
    /// The body of a success.
    pub response: Payload,
}

macro_rules! routes {
    ($(#[doc = $summary:literal] $name:ident: $method:ident $template:literal, $signed:expr,
        $query:expr, $request:expr, $largest:expr => $response:expr;)*) => {
        /// Something that a server can be asked.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Route {
            $(#[doc = $summary] $name,)*
        }

        impl Route {
            /// Every route.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its row of the table.
            pub fn describe(self) -> Description {
                use Payload::{Bytes, Nothing, Text};
                match self {
                    $(Self::$name => Description {
                        method: Method::$method,
                        template: $template,
                        signed: $signed,
                        summary: $summary.trim_ascii(),
                        query: $query,
                        request: $request,
                        largest: $largest,
                        response: $response,
                    },)*
                }
            }
        }
    };
}

const SIGNED: bool = true;
const PUBLIC: bool = false;

routes! {
    /// Makes the account with an invitation, or adds an admin's chain of grants to it.
    Login: PUT "/v1/accounts/{account}", SIGNED,
        None, json::<Login>(), LARGEST_LOGIN => json::<Account>();
    /// The account's use, quota and end date, and the signer's lease.
    Account: GET "/v1/accounts/{account}", SIGNED,
        None, Nothing, 0 => json::<Account>();
    /// Lists the objects that the signer may read, in the order of their names.
    List: GET "/v1/accounts/{account}/objects", SIGNED,
        query::<ListQuery>(), Nothing, 0 => json::<Page>();
    /// Reads an object.
    Get: GET "/v1/accounts/{account}/objects/{name}", SIGNED,
        None, Nothing, 0 => Bytes;
    /// Stores an object durably. Its content must be what its name says.
    Put: PUT "/v1/accounts/{account}/objects/{name}", SIGNED,
        None, Bytes, LARGEST_OBJECT => Nothing;
    /// Removes an object, if it is there.
    Delete: DELETE "/v1/accounts/{account}/objects/{name}", SIGNED,
        None, Nothing, 0 => Nothing;
    /// Leaves a drop. With an empty body, reserves one for someone else to fill.
    LeaveDrop: PUT "/v1/accounts/{account}/drops/{drop}", SIGNED,
        query::<DropQuery>(), Bytes, LARGEST_DROP => Nothing;
    /// Withdraws a drop, if it is there.
    WithdrawDrop: DELETE "/v1/accounts/{account}/drops/{drop}", SIGNED,
        None, Nothing, 0 => Nothing;
    /// Fills a reserved drop, once.
    FillDrop: PUT "/v1/drops/{drop}", PUBLIC,
        None, Bytes, LARGEST_REPLY => Nothing;
    /// Takes a drop's content, once.
    OpenDrop: POST "/v1/drops/{drop}/open", PUBLIC,
        None, Nothing, 0 => Bytes;
    /// The key log's name and public keys.
    LogKey: GET "/v1/log/key", PUBLIC,
        None, Nothing, 0 => json::<LogKey>();
    /// The key log's newest checkpoint, as a C2SP signed note.
    LogCheckpoint: GET "/v1/log/checkpoint", PUBLIC,
        None, Nothing, 0 => Text;
    /// A run of the key log's entries.
    LogEntries: GET "/v1/log/entries", PUBLIC,
        query::<EntriesQuery>(), Nothing, 0 => json::<Entries>();
    /// One account's entries in the key log, each with its inclusion proof.
    LogInclusions: GET "/v1/log/accounts/{account}", PUBLIC,
        query::<InclusionsQuery>(), Nothing, 0 => json::<Inclusions>();
    /// Proves that the key log at one size extends the log at a smaller one.
    LogConsistency: GET "/v1/log/consistency", PUBLIC,
        query::<ConsistencyQuery>(), Nothing, 0 => json::<Consistency>();
    /// This description of the API.
    OpenApi: GET "/openapi.json", PUBLIC,
        None, Nothing, 0 => json::<serde_json::Value>();
}

impl Route {
    /// The HTTP method.
    pub fn method(self) -> Method {
        self.describe().method
    }

    /// The path for `account`, and for the object or drop `item`. A route uses what it needs.
    pub fn path(self, account: Fingerprint, item: &str) -> String {
        self.public_path(item).replacen("{account}", &account.to_string(), 1)
    }

    /// The path of a route that names no account.
    pub fn public_path(self, item: &str) -> String {
        self.describe().template.replace("{drop}", "{name}").replace("{name}", item)
    }
}

fn json<T: JsonSchema>() -> Payload {
    Payload::Json(SchemaGenerator::subschema_for::<T>)
}

fn query<T: JsonSchema>() -> Option<Describe> {
    Some(T::json_schema)
}
