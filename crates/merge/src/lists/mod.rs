//! Lists: which item is which, what an item is called, and where it goes.

pub mod arguments;
mod identity;
mod likeness;
mod names;
mod order;
mod pairing;

pub use self::identity::{Identity, PANEL_KEY, items_of};
pub(crate) use self::{
    identity::{Kind, variable_name},
    names::Namer,
    order::{interleave, longest_rising, out_of_order},
    pairing::Pairing,
};
