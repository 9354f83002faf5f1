//! `formats::yaml`, through `read` and `write`.
#![cfg(test)]

mod comments;
mod documents;
mod edits;
mod peers;
mod properties;
mod random;
mod reading;
mod recognition;
mod writing;
