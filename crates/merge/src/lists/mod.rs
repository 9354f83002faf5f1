//! Lists. [`Pairing`] says which item is which. An item that has a name is then entered by paths,
//! like a field. The edits of any other are [`crate::ItemEdits`].

pub mod arguments;
mod changes;
mod identity;
mod likeness;
mod names;
mod order;
mod pairing;

pub(crate) use self::{
    identity::Kind,
    order::{interleave, out_of_order},
    pairing::Pairing,
};
pub use self::{
    identity::{Identity, items_of},
    names::{Found, Names},
};
