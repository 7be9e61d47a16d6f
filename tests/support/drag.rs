//! Drops a file on an X11 window as a file manager does, by the XDND protocol.
//!
//! See <https://freedesktop.org/wiki/Specifications/XDND/>.

use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, SelectionRequestEvent, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{COPY_DEPTH_FROM_PARENT, COPY_FROM_PARENT, CURRENT_TIME, NONE};

/// `XdndEnter` has the protocol's version in the top byte of a word.
const VERSION: u32 = 5 << 24;

const ESCAPED_IN_URI: &AsciiSet = &CONTROLS.add(b' ');

/// Drops the file on the window that has the focus, and waits until that has taken it.
pub fn drop_file(display: &str, path: &Path) {
    let drag = Drag::begin(display);
    let source = drag.source;
    let uri_list = drag.atom("text/uri-list");
    let copy = drag.atom("XdndActionCopy");
    drag.send("XdndEnter", [source, VERSION, uri_list, NONE, NONE]);
    drag.send("XdndPosition", [source, 0, 0, CURRENT_TIME, copy]);

    let escaped_path = utf8_percent_encode(path.to_str().unwrap(), ESCAPED_IN_URI);
    let request = drag.wait_for_request();
    drag.answer(&request, &format!("file://{escaped_path}\r\n"));

    drag.send("XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    drag.wait_for_message("XdndFinished");
}

struct Drag {
    connection: RustConnection,
    /// An invisible window that plays the file manager.
    source: Window,
    target: Window,
}

impl Drag {
    fn begin(display: &str) -> Self {
        let (connection, screen) = RustConnection::connect(Some(display)).unwrap();
        let drag = Self {
            source: create_invisible_window(&connection, screen),
            target: connection.get_input_focus().unwrap().reply().unwrap().focus,
            connection,
        };
        let selection = drag.atom("XdndSelection");
        drag.connection
            .set_selection_owner(drag.source, selection, CURRENT_TIME)
            .unwrap();
        drag
    }

    fn atom(&self, name: &str) -> Atom {
        let request = self.connection.intern_atom(false, name.as_bytes());
        request.unwrap().reply().unwrap().atom
    }

    /// Sends one of the protocol's messages to the target.
    fn send(&self, message: &str, words: [u32; 5]) {
        let event =
            ClientMessageEvent::new(u32::BITS as u8, self.target, self.atom(message), words);
        let request = self
            .connection
            .send_event(false, self.target, EventMask::NO_EVENT, event);
        request.unwrap().check().unwrap();
    }

    /// Waits until the target asks for the data that is being dragged.
    fn wait_for_request(&self) -> SelectionRequestEvent {
        loop {
            if let Event::SelectionRequest(request) = self.connection.wait_for_event().unwrap() {
                return request;
            }
        }
    }

    /// Puts the data where the target has asked for it, and tells the target so.
    fn answer(&self, request: &SelectionRequestEvent, data: &str) {
        self.connection
            .change_property8(
                PropMode::REPLACE,
                request.requestor,
                request.property,
                request.target,
                data.as_bytes(),
            )
            .unwrap();
        let event = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: request.time,
            requestor: request.requestor,
            selection: request.selection,
            target: request.target,
            property: request.property,
        };
        self.connection
            .send_event(false, request.requestor, EventMask::NO_EVENT, event)
            .unwrap();
    }

    fn wait_for_message(&self, name: &str) {
        let wanted = self.atom(name);
        loop {
            if let Event::ClientMessage(message) = self.connection.wait_for_event().unwrap()
                && message.type_ == wanted
            {
                return;
            }
        }
    }
}

fn create_invisible_window(connection: &RustConnection, screen: usize) -> Window {
    let window = connection.generate_id().unwrap();
    let parent = connection.setup().roots[screen].root;
    let [x, y] = [0, 0];
    let [width, height, border_width] = [1, 1, 0];
    connection
        .create_window(
            COPY_DEPTH_FROM_PARENT,
            window,
            parent,
            x,
            y,
            width,
            height,
            border_width,
            WindowClass::INPUT_ONLY,
            COPY_FROM_PARENT,
            &Default::default(),
        )
        .unwrap();
    window
}
