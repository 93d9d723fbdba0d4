//! Pan and zoom. Until the viewer takes over, the camera keeps the whole graph in sight, as far as it stays readable.

use leptos::{ev, html, prelude::*};
use web_sys::{Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::picture::{Extent, HEIGHT, Point, WIDTH};
use crate::browser::{self, direction};

const MARGIN: f64 = 40.0;
const LEAST_ZOOM: f64 = 0.05;
const READABLE_ZOOM: f64 = 0.5;
const MOST_ZOOM: f64 = 2.0;
pub const ZOOM_STEP: f64 = 1.25;
const PAN_STEP: f64 = 80.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Shot {
    /// Where the graph's origin lies in the frame.
    pub offset: [f64; 2],
    pub zoom: f64,
}

/// Create it outside a live view, so that an update does not move the graph.
#[derive(Clone, Copy)]
pub struct Camera {
    pub frame: NodeRef<html::Div>,
    /// The server cannot measure the frame, so it renders without one.
    pub shot: RwSignal<Option<Shot>>,
    extent: StoredValue<Extent>,
    is_steered: StoredValue<bool>,
    attended: StoredValue<Option<Point>>,
    /// Where the pointer that pans was last.
    grip: StoredValue<Option<[f64; 2]>>,
}

impl Camera {
    pub fn new() -> Self {
        let camera = Self {
            frame: NodeRef::new(),
            shot: RwSignal::new(None),
            extent: StoredValue::default(),
            is_steered: StoredValue::new(false),
            attended: StoredValue::new(None),
            grip: StoredValue::new(None),
        };
        Effect::new(move || {
            browser::keep_listening(vec![
                window_event_listener(ev::pointermove, move |event| camera.drag(&event)),
                window_event_listener(ev::pointerup, move |_| camera.grip.set_value(None)),
                window_event_listener(ev::pointercancel, move |_| camera.grip.set_value(None)),
                window_event_listener(ev::resize, move |_| camera.follow(camera.extent.get_value())),
            ]);
        });
        camera
    }

    fn now(self) -> Shot {
        self.shot.get_untracked().unwrap_or(Shot { offset: [0.0; 2], zoom: 1.0 })
    }

    fn size(self) -> [f64; 2] {
        self.frame.get_untracked().map_or([0; 2], |frame| [frame.client_width(), frame.client_height()]).map(f64::from)
    }

    fn in_frame(self, event: &MouseEvent) -> [f64; 2] {
        let corner = self.frame.get_untracked().map_or([0.0; 2], |frame| browser::corner_of(&frame));
        [f64::from(event.client_x()) - corner[0], f64::from(event.client_y()) - corner[1]]
    }

    /// The point of the graph under the pointer.
    pub fn point(self, event: &MouseEvent) -> Point {
        let (Shot { offset, zoom }, at) = (self.now(), self.in_frame(event));
        [0, 1].map(|axis| ((at[axis] - offset[axis]) / zoom) as i32)
    }

    pub fn follow(self, extent: Extent) {
        self.extent.set_value(extent);
        if !self.is_steered.get_value() {
            self.shot.set(Some(self.fitted(READABLE_ZOOM)));
        }
    }

    /// Centres the graph. If it overflows, it shows its start.
    fn fitted(self, least_zoom: f64) -> Shot {
        let (Extent { first, last, start }, frame) = (self.extent.get_value(), self.size());
        let size = [0, 1].map(|axis| f64::from(last[axis] - first[axis]));
        let zoom =
            ((frame[0] - 2.0 * MARGIN) / size[0]).min((frame[1] - 2.0 * MARGIN) / size[1]).clamp(least_zoom, 1.0);
        let spare = [0, 1].map(|axis| (frame[axis] - size[axis] * zoom) / 2.0);
        let start_in_the_middle = frame[1] / 2.0 - f64::from(start[1] - first[1]) * zoom;
        let above = if spare[1] < 0.0 { start_in_the_middle.clamp(2.0 * spare[1] - MARGIN, MARGIN) } else { spare[1] };
        let spare = [spare[0].max(MARGIN.min(frame[0] / 20.0)), above];
        Shot { offset: [0, 1].map(|axis| (spare[axis] - f64::from(first[axis]) * zoom).round()), zoom }
    }

    pub fn fit(self) {
        let whole = self.fitted(LEAST_ZOOM);
        self.is_steered.set_value(whole.zoom < READABLE_ZOOM);
        self.shot.set(Some(whole));
    }

    /// Follows the graph again.
    pub fn let_go(self, extent: Extent) {
        self.is_steered.set_value(false);
        self.follow(extent);
    }

    pub fn hold_still(self) {
        self.is_steered.set_value(true);
    }

    fn steer(self, shot: Shot) {
        self.hold_still();
        self.shot.set(Some(shot));
    }

    fn pan(self, by: [f64; 2]) {
        let Shot { offset, zoom } = self.now();
        self.steer(Shot { offset: [offset[0] + by[0], offset[1] + by[1]], zoom });
    }

    fn zoom_at(self, fixed: [f64; 2], factor: f64) {
        let before = self.now();
        let zoom = (before.zoom * factor).clamp(LEAST_ZOOM, MOST_ZOOM);
        let offset = [0, 1].map(|axis| fixed[axis] - (fixed[axis] - before.offset[axis]) * zoom / before.zoom);
        self.steer(Shot { offset, zoom });
    }

    pub fn zoom(self, factor: f64) {
        self.zoom_at(self.size().map(|side| side / 2.0), factor);
    }

    /// Pans no farther than it takes to show the node at `corner`.
    pub fn reveal(self, corner: Point) {
        let (Shot { offset, zoom }, frame) = (self.now(), self.size());
        let by = [(0, WIDTH), (1, HEIGHT)].map(|(axis, side)| {
            let start = offset[axis] + f64::from(corner[axis]) * zoom;
            let end = start + f64::from(side) * zoom;
            match (start < 0.0, end > frame[axis]) {
                (true, _) => MARGIN - start,
                (_, true) => frame[axis] - MARGIN - end,
                _ => 0.0,
            }
        });
        if by != [0.0; 2] {
            self.pan(by);
        }
    }

    /// For a node that the address has chosen, beside which a panel has opened. It leaves the viewer's later moves alone.
    pub fn attend_to(self, corner: Option<Point>) {
        if std::mem::replace(&mut *self.attended.write_value(), corner) != corner {
            self.follow(self.extent.get_value());
            corner.into_iter().for_each(|corner| self.reveal(corner));
        }
    }

    pub(super) fn grab(self, event: &PointerEvent) {
        let on_something =
            event_target::<Element>(event).closest("button, [data-node], .editor [data-to]").ok().flatten();
        if event.button() == 0 && on_something.is_none() {
            self.grip.set_value(Some(self.in_frame(event)));
        }
    }

    fn drag(self, event: &PointerEvent) {
        let Some(before) = self.grip.get_value() else { return };
        let now = self.in_frame(event);
        if now != before {
            self.grip.set_value(Some(now));
            self.pan([now[0] - before[0], now[1] - before[1]]);
        }
    }

    /// A pinch arrives as the wheel with Ctrl. The plain wheel scrolls the page, unless it has a large graph to pan.
    pub(super) fn wheel(self, event: &WheelEvent) {
        let has_focus = self.frame.get_untracked().is_some_and(|frame| frame.matches(":focus-within") == Ok(true));
        if event.ctrl_key() || event.meta_key() {
            self.zoom_at(self.in_frame(event), (-event.delta_y().clamp(-25.0, 25.0) / 125.0).exp());
        } else if has_focus && self.now().zoom > self.fitted(LEAST_ZOOM).zoom {
            self.pan([-event.delta_x(), -event.delta_y()]);
        } else {
            return;
        }
        event.prevent_default();
    }

    pub(super) fn key(self, event: &KeyboardEvent) {
        if event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        match (event.key().as_str(), direction(event)) {
            ("+" | "=", _) => self.zoom(ZOOM_STEP),
            ("-", _) => self.zoom(1.0 / ZOOM_STEP),
            ("0", _) => self.fit(),
            (_, Some(towards)) if event.target() == self.frame.get_untracked().map(Into::into) => {
                self.pan(towards.map(|it| -PAN_STEP * f64::from(it)))
            }
            _ => return,
        }
        event.prevent_default();
    }
}
