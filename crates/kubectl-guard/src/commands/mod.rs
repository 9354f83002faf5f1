//! One module for each command, and one for `keep` and `release` together.

pub mod adopt;
pub mod diff;
pub mod export;
pub mod import;
pub mod labels;
pub mod preview;
pub mod review;
pub mod scan;
pub mod status;
