//! What goes into statements, and what comes out of rows.

use tacita_core::{ControlId, Fingerprint, LogId, SpaceId};

/// A parameter, as both databases take it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// One column of one row.
pub(crate) enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

pub(crate) trait Param {
    fn value(&self) -> Value<'_>;
}

pub(crate) trait FromCell: Sized {
    fn from_cell(cell: Cell) -> Option<Self>;
}

pub(crate) trait FromRow: Sized {
    fn from_row(row: Vec<Cell>) -> Option<Self>;
}

macro_rules! params {
    ($($type:ty: $it:ident => $value:expr;)*) => {$(
        impl Param for $type {
            fn value(&self) -> Value<'_> {
                let $it = self;
                $value
            }
        }
    )*};
}

params! {
    i64: it => Value::Integer(*it);
    // Only a limit can be larger, and then the largest integer limits as much.
    u64: it => Value::Integer((*it).try_into().unwrap_or(i64::MAX));
    &str: it => Value::Text(it);
    String: it => Value::Text(it);
    &[u8]: it => Value::Bytes(it);
    Vec<u8>: it => Value::Bytes(it);
    [u8; 32]: it => Value::Bytes(it);
    Fingerprint: it => Value::Bytes(it.as_bytes());
    ControlId: it => Value::Bytes(it.as_bytes());
    SpaceId: it => Value::Bytes(it.as_bytes());
    LogId: it => Value::Bytes(it.as_bytes());
}

impl<T: Param> Param for Option<T> {
    fn value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, T::value)
    }
}

macro_rules! cells {
    ($($type:ty: $variant:ident($it:ident) => $value:expr;)*) => {$(
        impl FromCell for $type {
            fn from_cell(cell: Cell) -> Option<Self> {
                let Cell::$variant($it) = cell else { return None };
                $value
            }
        }
    )*};
}

cells! {
    i64: Integer(it) => Some(it);
    u64: Integer(it) => it.try_into().ok();
    String: Text(it) => Some(it);
    Vec<u8>: Bytes(it) => Some(it);
    [u8; 32]: Bytes(it) => it.try_into().ok();
    Fingerprint: Bytes(it) => it.try_into().ok().map(Fingerprint::from_bytes);
    SpaceId: Bytes(it) => it.try_into().ok().map(SpaceId::from_bytes);
}

impl<T: FromCell> FromCell for Option<T> {
    fn from_cell(cell: Cell) -> Option<Self> {
        match cell {
            Cell::Null => Some(None),
            cell => T::from_cell(cell).map(Some),
        }
    }
}

macro_rules! rows {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: FromCell, $($rest: FromCell),*> FromRow for ($first, $($rest),*) {
            fn from_row(row: Vec<Cell>) -> Option<Self> {
                let mut cells = row.into_iter();
                Some(($first::from_cell(cells.next()?)?, $($rest::from_cell(cells.next()?)?),*))
            }
        }

        rows!($($rest)*);
    };
}

rows!(A B C D E F G H);
