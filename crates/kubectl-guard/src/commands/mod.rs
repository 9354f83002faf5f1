//! One module for each command.

pub mod adopt;
pub mod diff;
pub mod doctor;
pub mod export;
pub mod forget;
pub mod import;
pub mod keep;
pub mod labels;
pub mod preview;
pub mod release;
pub mod render;
pub mod scan;
pub mod status;
