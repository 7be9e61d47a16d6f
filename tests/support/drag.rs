//! The source's side of a drag and drop on X11, as a file manager plays it.

use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ConnectionExt, EventMask};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ');

/// Onto the window that has the focus.
pub fn drop_file(display: &str, path: &Path) {
    let (x, screen) = x11rb::connect(Some(display)).unwrap();
    let atom = |name: &str| {
        x.intern_atom(false, name.as_bytes())
            .unwrap()
            .reply()
            .unwrap()
            .atom
    };
    let (source, target) = (
        x.generate_id().unwrap(),
        x.get_input_focus().unwrap().reply().unwrap().focus,
    );
    let (root, class) = (
        x.setup().roots[screen].root,
        xproto::WindowClass::INPUT_ONLY,
    );
    x.create_window(
        0,
        source,
        root,
        0,
        0,
        1,
        1,
        0,
        class,
        0,
        &Default::default(),
    )
    .unwrap();
    x.set_selection_owner(source, atom("XdndSelection"), CURRENT_TIME)
        .unwrap();
    let tell = |message: &str, words: [u32; 5]| {
        let event = xproto::ClientMessageEvent::new(32, target, atom(message), words);
        x.send_event(false, target, EventMask::NO_EVENT, event)
            .unwrap()
            .check()
            .unwrap();
    };
    let version = 5 << 24;
    tell(
        "XdndEnter",
        [source, version, atom("text/uri-list"), NONE, NONE],
    );
    tell(
        "XdndPosition",
        [source, 0, 0, CURRENT_TIME, atom("XdndActionCopy")],
    );
    let events = || std::iter::repeat_with(|| x.wait_for_event().unwrap());
    let asked = events().find_map(|event| {
        if let Event::SelectionRequest(asked) = event {
            Some(asked)
        } else {
            None
        }
    });
    let xproto::SelectionRequestEvent {
        time,
        requestor,
        selection,
        target: kind,
        property,
        ..
    } = asked.unwrap();
    let list = format!(
        "file://{}\r\n",
        utf8_percent_encode(path.to_str().unwrap(), ESCAPED)
    );
    x.change_property8(
        xproto::PropMode::REPLACE,
        requestor,
        property,
        kind,
        list.as_bytes(),
    )
    .unwrap();
    let response_type = xproto::SELECTION_NOTIFY_EVENT;
    let answer = xproto::SelectionNotifyEvent {
        response_type,
        sequence: 0,
        time,
        requestor,
        selection,
        target: kind,
        property,
    };
    x.send_event(false, requestor, EventMask::NO_EVENT, answer)
        .unwrap();
    tell("XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    let finished = atom("XdndFinished");
    events()
        .find(|event| matches!(event, Event::ClientMessage(message) if message.type_ == finished));
}
