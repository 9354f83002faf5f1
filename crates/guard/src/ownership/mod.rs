//! `managedFields`: what they tell about a write, and what they must say afterwards.
//!
//! The API server finds conflicts before it calls a webhook. So while a field is kept nobody owns
//! it, and the record names its appliers until they get it back.

mod appliers;
mod entry;
mod field_set;
mod managers;
#[cfg(not(target_arch = "wasm32"))]
mod owners;
mod transfer;

#[cfg(not(target_arch = "wasm32"))]
pub use self::owners::Owners;
pub use self::{
    managers::{Listing, Managers},
    transfer::Transfer,
};
