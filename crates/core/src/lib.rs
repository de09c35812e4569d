//! Keys, grants, sealed records and Merkle logs, without I/O.
