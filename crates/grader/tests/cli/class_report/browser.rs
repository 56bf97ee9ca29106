//! Headless Chromium, driven through its DevTools pipe with real mouse and key events.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::desk::Desk;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
                     --disable-background-networking --disable-component-update --disable-sync";

pub(super) struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    /// Exceptions, and what the content security policy refused.
    pub complaints: Vec<String>,
}

impl Browser {
    pub(super) fn open(desk: &Desk, page: &Path) -> Self {
        let mut command = desk.command("sh");
        // The pipe is descriptors 3 and 4.
        command.args([
            "-c",
            r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#,
            "sh",
        ]);
        command.args(FLAGS.split_whitespace());
        command.arg(format!(
            "--user-data-dir={}",
            desk.root.join("browser").display()
        ));
        command.args(
            rustix::process::geteuid()
                .is_root()
                .then_some("--no-sandbox"),
        );
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self {
            process,
            replies,
            session: None,
            calls: 0,
            complaints: Vec::new(),
        };

        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1366, 768);
        let downloads = json!({ "behavior": "allow", "downloadPath": desk.path("downloads") });
        browser.call("Page.setDownloadBehavior", downloads);
        browser.load(
            "Page.navigate",
            json!({ "url": format!("file://{}", page.display()) }),
        );
        browser
    }

    /// Makes a call that loads a page, and waits until it has.
    fn load(&mut self, method: &str, params: Value) {
        self.eval("(window.isOld = true)");
        self.call(method, params);
        let expression =
            json!({ "expression": "!window.isOld && document.readyState === 'complete'" });
        while self.try_call("Runtime.evaluate", expression.clone())["result"]["result"]["value"]
            != true
        {
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub(super) fn reload(&mut self) {
        self.load("Page.reload", json!({}));
    }

    pub(super) fn back(&mut self) {
        self.eval("new Promise((done) => { addEventListener('hashchange', () => done()); history.back(); })");
    }

    /// Types into whatever has the focus.
    pub(super) fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({ "text": text }));
    }

    pub(super) fn call(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.try_call(method, params);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    fn try_call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        self.process
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("{call}\0").as_bytes())
            .unwrap();
        loop {
            let mut message = Vec::new();
            self.replies.read_until(0, &mut message).unwrap();
            assert_eq!(message.pop(), Some(0), "Chromium ended during {method}");
            let message: Value = serde_json::from_slice(&message).unwrap();
            if message["id"] == self.calls {
                return message;
            }
            if message["method"] == "Runtime.exceptionThrown"
                || message["params"]["entry"]["level"] == "error"
            {
                self.complaints.push(message["params"].to_string());
            }
        }
    }

    /// The value of an expression, once the page has drawn what came before.
    pub(super) fn eval(&mut self, expression: &str) -> Value {
        let expression = format!("new Promise(requestAnimationFrame).then(() => {expression})");
        let params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(
            reply["exceptionDetails"].is_null(),
            "{expression}: {reply}\n{:?}",
            self.complaints
        );
        reply["result"]["value"].take()
    }

    pub(super) fn texts(&mut self, selector: &str) -> Vec<String> {
        let all =
            format!("[...document.querySelectorAll({selector:?})].map((each) => each.textContent)");
        serde_json::from_value(self.eval(&all)).unwrap()
    }

    #[track_caller]
    pub(super) fn shows(&mut self, selector: &str, words: &str) {
        let text = self.texts(selector).join("\n");
        assert!(
            text.contains(words),
            "no {words:?} in {selector}:\n{text}\n{:?}",
            self.complaints
        );
    }

    pub(super) fn click(&mut self, selector: &str) {
        let element = format!("document.querySelector({selector:?})");
        self.eval(&format!(
            "{element}.scrollIntoView({{ block: 'nearest', inline: 'nearest' }})"
        ));
        let place = self.eval(&format!("{element}.getBoundingClientRect().toJSON()"));
        let [x, y] = [("x", "width"), ("y", "height")].map(|(start, size)| {
            place[start].as_f64().unwrap() + place[size].as_f64().unwrap() / 2.0
        });
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Presses each of the space-separated keys, such as `a`, `Enter` or `Ctrl+End`.
    pub(super) fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            let (modifiers, key) = key.strip_prefix("Ctrl+").map_or((0, key), |key| (2, key));
            let (text, code) = match key {
                "Enter" => ("\r", 13),
                "Escape" => ("", 27),
                "Tab" => ("", 9),
                _ if key.len() == 1 && modifiers == 0 => (key, 0),
                _ => ("", 0),
            };
            for kind in ["keyDown", "keyUp"] {
                let event = json!({ "type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code, "modifiers": modifiers });
                self.call("Input.dispatchKeyEvent", event);
            }
        }
    }

    pub(super) fn resize(&mut self, width: u32, height: u32) {
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }
}

impl Drop for Browser {
    /// Waiting closes the pipe, at which Chromium quits.
    fn drop(&mut self) {
        let _ = self.process.wait();
        assert!(
            self.complaints.is_empty() || std::thread::panicking(),
            "{:#?}",
            self.complaints
        );
    }
}
