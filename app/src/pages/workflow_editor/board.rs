//! The editor's canvas, and what the pointer and the keys do on it.

use leptos::{ev, prelude::*};
use web_sys::{DragEvent, Element, KeyboardEvent, PointerEvent};

use super::edits::{Editor, History, Selected};
use crate::{
    browser::{self, direction},
    diagram::{self, Camera, HEIGHT, Point, Step, WIDTH, Wire, number_at, outlet, route, tool},
    ui::{
        icon::Icon,
        layout::{div, span},
    },
};

/// Nodes snap to it.
const GRID: i32 = 8;

#[derive(Clone, Copy)]
pub struct Board {
    pub editor: Editor,
    pub camera: Camera,
    /// The node that the last refusal named.
    pub blamed: Signal<Option<usize>>,
    /// What is being dragged out of the list.
    pub carried: StoredValue<Option<Step>>,
    /// The node from which an edge is being drawn, and where the pointer has taken its end.
    drawing: RwSignal<Option<(usize, Option<Point>)>>,
    /// The node that is being dragged, with its corner and the pointer at the start.
    held: StoredValue<Option<(usize, Point, Point)>>,
}

impl Board {
    pub fn new(editor: Editor, blamed: Signal<Option<usize>>) -> Self {
        let (carried, drawing, held) = (StoredValue::default(), RwSignal::default(), StoredValue::default());
        let board = Self { editor, camera: Camera::new(), blamed, carried, drawing, held };
        Effect::new(move || {
            browser::keep_listening(vec![
                window_event_listener(ev::pointermove, move |event| board.drag(&event)),
                window_event_listener(ev::pointerup, move |event| board.release(&event)),
                window_event_listener(ev::pointercancel, move |_| board.held.set_value(None)),
            ]);
        });
        board
    }

    pub fn view(self) -> AnyView {
        let editor = self.editor;
        let content = (move || self.graph(), move || self.loose_wire()).into_any();
        let is_spent = move |stack: fn(&History) -> bool| move || stack(&editor.history.read()).then_some("true");
        let tools = view! {
            <span aria-disabled=is_spent(|it| it.undo.is_empty())>{tool(Icon::UNDO, t!("Undo", "撤销"), move || editor.undo())}</span>
            <span aria-disabled=is_spent(|it| it.redo.is_empty())>{tool(Icon::REDO, t!("Redo", "重做"), move || editor.redo())}</span>
            <button type="button" class="button quiet" on:click=move |_| self.lay_out()>
                {Icon::WORKFLOW.view()} {t!("Lay out", "自动布局")}
            </button>
        };
        let invitation = t!("Choose a job from the list, or drag it here.", "从列表中选择任务，或将其拖到这里。");
        view! {
            <div
                class="drawing-board"
                on:pointerdown=move |event| self.press(&event)
                on:keydown=move |event| self.key(&event)
                on:dragover=|event| event.prevent_default()
                on:drop=move |event| self.drop(&event)
            >
                {div("tools", tools)}
                {diagram::canvas(self.camera, editor.picture.into(), content)}
                {move || editor.steps.read().is_empty().then(|| div("invitation", invitation))}
                <p class="message" role="status">{move || Some(editor.message.get()).filter(|words| !words.is_empty())}</p>
            </div>
        }
        .into_any()
    }

    fn graph(self) -> AnyView {
        let (steps, picture, selected) =
            (self.editor.steps.read(), self.editor.picture.read(), self.editor.selected.get());
        let tone = |&Wire { from, to, .. }: &Wire| match selected {
            Selected::Node(node) if node == from || node == to => "near",
            _ if selected == (Selected::Edge { from, to }) => "chosen",
            _ => "",
        };
        let aimed_at = self.drawing.get().and_then(|(from, end)| picture.node_at(end?).filter(|&to| to != from));
        // The arrow keys move among the nodes, so Tab stops at only one.
        let tab_stop = if let Selected::Node(node) = selected { node } else { 0 };
        let card = |(place, step): (usize, &Step)| {
            let is_chosen = selected == Selected::Node(place);
            let classes = [
                (is_chosen || aimed_at == Some(place), "chosen "),
                (step.disabled, "off "),
                (self.blamed.get() == Some(place), "blamed "),
            ];
            let content = view! {
                <button
                    type="button"
                    class="face"
                    tabindex=if place == tab_stop { "0" } else { "-1" }
                    aria-pressed=is_chosen.to_string()
                    on:focus=move |_| self.editor.select(Selected::Node(place))
                >
                    {diagram::face(step)}
                </button>
                <span class="port" title=t!("Drag to the next node", "拖到下一个节点以连线")></span>
            };
            let class: String = classes.into_iter().filter_map(|(holds, class)| holds.then_some(class)).collect();
            diagram::node(&picture, place, &class, content.into_any())
        };
        (diagram::wires(&picture, &tone), Vec::from_iter(steps.iter().enumerate().map(card))).into_any()
    }

    /// The edge that is being drawn. From the keyboard it leads to the selected node.
    fn loose_wire(self) -> Option<AnyView> {
        let ((from, end), picture) = (self.drawing.get()?, self.editor.picture.read());
        let start = outlet(*picture.nodes.get(from)?);
        let beyond = end.filter(|&end| picture.node_at(end) != Some(from));
        let end = beyond.unwrap_or_else(|| match self.editor.selected.get() {
            Selected::Node(to) if to != from && end.is_none() => {
                [picture.nodes[to][0], picture.nodes[to][1] + HEIGHT / 2]
            }
            _ => [start[0] + 40, start[1]],
        });
        let path = route(start, &[], end).0;
        Some(view! { <svg class="wires" aria-hidden="true"><g class="wire loose"><path d=path /></g></svg> }.into_any())
    }

    /// Selects a node, brings it into sight and gives it the keyboard.
    pub fn go_to(self, place: usize) {
        self.editor.select(Selected::Node(place));
        self.reveal(place);
        request_animation_frame(move || self.focus(&format!("[data-node='{place}'] .face")));
    }

    pub fn reveal(self, place: usize) {
        // By then the camera has followed the change, which is often enough.
        let corner = move || self.editor.picture.try_read_untracked()?.nodes.get(place).copied();
        request_animation_frame(move || _ = corner().map(|corner| self.camera.reveal(corner)));
    }

    pub fn focus(self, selector: &str) {
        let frame = self.camera.frame.try_get_untracked().flatten();
        if let Some(whole) = frame.and_then(|frame| frame.closest(".editor").ok()?) {
            browser::focus(&whole, selector);
        }
    }

    pub fn remove_selected(self) {
        self.editor.remove_selected();
        self.focus(".canvas");
    }

    fn lay_out(self) {
        self.editor.lay_out();
        self.camera.let_go(self.editor.picture.read_untracked().extent());
    }

    fn press(self, event: &PointerEvent) {
        let target = event_target::<Element>(event);
        if event.button() != 0 || matches!(target.closest(".tools"), Ok(Some(_))) {
            return;
        }
        let (node, pointer) = (number_at(&target, "data-node"), self.camera.point(event));
        let edge = number_at(&target, "data-from").zip(number_at(&target, "data-to"));
        match (node, edge) {
            (Some(from), _) if target.matches(".port") == Ok(true) => self.drawing.set(Some((from, Some(pointer)))),
            // The release ends the edge there.
            _ if self.drawing.read_untracked().is_some() => {}
            (Some(node), _) => {
                self.editor.select(Selected::Node(node));
                self.held.set_value(Some((node, self.editor.picture.read_untracked().nodes[node], pointer)));
            }
            (_, Some((from, to))) => self.editor.select(Selected::Edge { from, to }),
            _ => self.editor.select(Selected::Nothing),
        }
    }

    fn drag(self, event: &PointerEvent) {
        if let Some((from, Some(_))) = self.drawing.get_untracked() {
            self.drawing.set(Some((from, Some(self.camera.point(event)))));
        }
        let Some((node, corner, start)) = self.held.get_value() else { return };
        let now = self.camera.point(event);
        let moved = [0, 1].map(|axis| (now[axis] - start[axis]) / GRID * GRID);
        self.move_to(node, [corner[0] + moved[0], corner[1] + moved[1]]);
    }

    fn move_to(self, node: usize, corner: Point) {
        if self.editor.picture.read_untracked().nodes.get(node) != Some(&corner) {
            self.camera.hold_still();
            self.editor.move_to(node, corner);
        }
    }

    fn release(self, event: &PointerEvent) {
        self.held.set_value(None);
        let Some((from, _)) = self.drawing.get_untracked() else { return };
        let under = self.editor.picture.read_untracked().node_at(self.camera.point(event));
        // After a mere click on the port, a second click chooses the other end.
        if under != Some(from) {
            self.drawing.set(None);
            under.into_iter().for_each(|to| self.editor.connect(from, to));
        }
    }

    fn drop(self, event: &DragEvent) {
        event.prevent_default();
        let Some(step) = self.carried.write_value().take() else { return };
        let [x, y] = self.camera.point(event);
        self.camera.hold_still();
        self.go_to(self.editor.add(&Step { position: Some([x - WIDTH / 2, y - HEIGHT / 2]), ..step }));
    }

    fn key(self, event: &KeyboardEvent) {
        let (editor, key, target) = (self.editor, event.key().to_lowercase(), event_target::<Element>(event));
        let (node, drawing) = (number_at(&target, "data-node"), self.drawing.get_untracked());
        match (key.as_str(), node, drawing) {
            ("z" | "y", ..) if event.ctrl_key() || event.meta_key() => {
                if key == "y" || event.shift_key() {
                    editor.redo()
                } else {
                    editor.undo()
                }
                self.focus(".canvas");
            }
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            ("a", ..) => self.focus(".palette input"),
            ("l", ..) => self.lay_out(),
            ("delete" | "backspace", _, None) => self.remove_selected(),
            ("escape", ..) => {
                self.drawing.set(None);
                editor.message.set(String::new());
            }
            ("enter" | "c", Some(to), Some((from, _))) => {
                self.drawing.set(None);
                editor.connect(from, to);
                self.reveal(to);
            }
            ("c", Some(from), None) => {
                self.drawing.set(Some((from, None)));
                let how = t!(
                    "Go to the next node with the arrow keys, and press Enter.",
                    "用方向键选择下一个节点，然后按 Enter。"
                );
                editor.message.set(how.to_owned());
            }
            ("enter", Some(_), None) => self.focus(".inspector input"),
            (_, Some(node), _) if direction(event).is_some() => self.arrow(node, event),
            _ => return,
        }
        event.prevent_default();
    }

    fn arrow(self, node: usize, event: &KeyboardEvent) {
        let (towards, picture) = (direction(event).unwrap_or_default(), self.editor.picture.get_untracked());
        if event.shift_key() {
            self.move_to(node, [0, 1].map(|axis| picture.nodes[node][axis] + 2 * GRID * towards[axis]));
            self.reveal(node);
        } else if let Some(next) = picture.neighbour(node, towards) {
            self.focus(&format!("[data-node='{next}'] .face"));
        }
    }
}

pub fn keys() -> AnyView {
    let keys = [
        ("A", t!("Add a node", "添加节点")),
        ("← ↑ ↓ →", t!("Go to a node", "切换节点")),
        ("Shift ← ↑ ↓ →", t!("Move it", "移动节点")),
        ("C", t!("Connect it to another", "连线到另一节点")),
        ("Enter", t!("Configure it", "配置节点")),
        ("Esc", t!("Back to the graph", "返回流程图")),
        ("Delete", t!("Remove it", "删除节点")),
        ("Ctrl Z", t!("Undo", "撤销")),
        ("Ctrl Y", t!("Redo", "重做")),
        ("L", t!("Lay out", "自动布局")),
        ("+ − 0", t!("Zoom, or show it all", "缩放、显示全图")),
    ];
    div("keys", Vec::from(keys.map(|(key, what)| (span("muted", what), span("key", key)))))
}
