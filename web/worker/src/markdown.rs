//! Turns a stranger's Markdown into HTML that can go in the page.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

/// Any HTML in it stays text, a picture is only its description, and a link can lead only to the web.
pub fn to_html(markdown: &str) -> String {
    let mut is_in_dropped_link = false;
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            is_in_dropped_link = !["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme));
            (!is_in_dropped_link).then_some(event)
        }
        Event::End(TagEnd::Link) if is_in_dropped_link => None,
        // The page has its own headings above these.
        Event::Start(Tag::Heading { .. }) => Some(Event::Start(Tag::Heading {
            level: HeadingLevel::H3,
            id: None,
            classes: Vec::new(),
            attrs: Vec::new(),
        })),
        Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HeadingLevel::H3))),
        other => Some(other),
    });
    let mut text = String::new();
    html::push_html(&mut text, events);
    text
}

#[test]
fn nothing_in_a_statement_can_run_or_load() {
    for (markdown, expected) in [
        ("# A **b** `c`", "<h3>A <strong>b</strong> <code>c</code></h3>"),
        ("<script>x()</script>", "&lt;script&gt;x()&lt;/script&gt;"),
        ("a <img src=x onerror=y>", "<p>a &lt;img src=x onerror=y&gt;</p>"),
        ("[a](javascript:b) ![c](https://d.example/e)", "<p>a c</p>"),
        ("[a](https://b.example)", "<p><a href=\"https://b.example\">a</a></p>"),
    ] {
        assert_eq!(to_html(markdown).trim(), expected);
    }
}
