//! The timeline: one canvas, redrawn at most once a frame, at a cost that follows its pixels.
//!
//! Yew only hands the [`Stage`] what to show. Panning and zooming never cause a render.

mod bands;
mod chart;
mod gesture;
mod hit;
mod input;
mod layout;
mod overlay;
mod paint;
mod palette;
mod pen;
mod picture;
mod raster;
mod stage;
mod state;
mod viewport;

use cyclelab_platform::theme::Theme;
use cyclelab_trace::Timebase;
use cyclelab_worker::calls;
pub use palette::swatch;
use yew::prelude::*;

use self::stage::Stage;
use self::state::Scene;
use super::{Origin, RecordingProps, use_inspection, use_question};

/// The group and the title of the command that saves the timeline as a picture.
pub const SAVE_PICTURE: (&str, &str) = ("Picture", "Save the timeline as PNG");

const HELP: &str = "Timeline. W and S zoom, A and D pan, F fits, the arrow keys move the selection, the square brackets follow its dependences and M adds a marker. The Table tab lists the same operations.";

#[component]
pub(super) fn Timeline(props: &RecordingProps) -> Html {
    let (view, theme) = (use_inspection(), use_context::<Theme>());
    let (canvas, tooltip) = (use_node_ref(), use_node_ref());
    let focus = {
        let canvas = canvas.clone();
        move |_| _ = canvas.cast::<web_sys::HtmlElement>().map(|canvas| canvas.focus())
    };
    cyclelab_ui::use_commands("Focus").add("The timeline", focus.into());
    let save_picture = {
        let unit = if props.recording.trace.timebase == Timebase::Cycles { "in cycles" } else { "modelled" };
        let caption = match props.recording.origin {
            Origin::Editor => format!("Made with cyclelab. Times are {unit}."),
            _ => format!("{}, drawn by cyclelab.", props.recording.name),
        };
        let canvas = canvas.clone();
        move |_| _ = canvas.cast().map(|canvas| picture::save(&canvas, &caption))
    };
    cyclelab_ui::use_commands(SAVE_PICTURE.0).add(SAVE_PICTURE.1, save_picture.into());
    let stage = use_mut_ref(|| None::<(Stage, input::Listeners)>);
    let detail = use_question(&props.recording, view.selected_span(), calls::detail);

    let scene =
        Scene { recording: props.recording.clone(), insights: props.insights.clone(), view, detail, theme };
    let elements = (canvas.clone(), tooltip.clone());
    use_effect(move || {
        let mut stage = stage.borrow_mut();
        if let Some((stage, _)) = &*stage {
            stage.show(scene);
        } else if let (Some(canvas), Some(tooltip)) = (elements.0.cast(), elements.1.cast()) {
            *stage = Stage::new(canvas, tooltip, scene).map(|stage| (stage.clone(), input::listen(&stage)));
        }
    });
    html! {
        <div class="timeline">
            <canvas ref={canvas} tabindex="0" role="img" aria-label={HELP} />
            <div ref={tooltip} class="tooltip" hidden=true />
        </div>
    }
}
