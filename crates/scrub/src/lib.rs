//! Finds secrets in streams of bytes and replaces them with placeholders.
