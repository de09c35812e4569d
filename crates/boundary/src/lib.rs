//! Gives secrets to commands and keeps them from coming back.
