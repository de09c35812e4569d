//! Receipts: a signed log of what left for the model.
