//! The engine against a database in memory and a clock that the test moves.

mod alerts;
mod calendars;
mod dispatch;
mod memory;
mod overview;
mod rig;
mod simulation;
mod time;
mod totals;
mod work;
