//! The home on disk and its keystores.
