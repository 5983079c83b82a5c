//! Every request as it was sent, and what came back.

use std::sync::Arc;

use leptos::prelude::*;
use pleach_core::diagnostic::grouped;
use pleach_core::service::trace::{BODY_KEPT, Exchange};

use crate::controls::{Button, Empty, Icon, Look};
use crate::store::use_store;

#[component]
pub fn TracePanel() -> impl IntoView {
    let trace = use_store().web.trace;
    let is_empty = Memo::new(move |_| trace.with(|trace| trace.is_empty()));
    let advice = "Each request to a web service appears here as it was sent, with its reply and without its secrets.";
    view! {
        {move || is_empty.get().then(|| view! { <Empty title="No requests yet" advice /> })}
        <ol class="trace" aria-label="Requests" hidden=move || is_empty.get()>
            <For each=move || trace.get() key=|(number, _)| *number children=|(_, exchange)| entry(exchange) />
        </ol>
        <div class="bar foot" hidden=move || is_empty.get()>
            <Button label="Clear the trace" icon=Icon::DELETE look=Look::Quiet on_press=move || trace.set(Default::default()) />
        </div>
    }
}

fn entry(exchange: Arc<Exchange>) -> impl IntoView {
    let head = exchange.reply.as_ref();
    let status = head.map_or("Failed".into(), |head| head.status.to_string());
    let tone = if head.is_some_and(|head| head.status < 400) { "tag" } else { "tag warning" };
    let (line, circumstances) = (format!("{} {}", exchange.method, exchange.url), exchange.circumstances());
    // Bodies are laid out only when they are looked at.
    let opened = RwSignal::new(false);
    view! {
        <li>
            <details on:toggle=move |_| opened.set(true)>
                <summary>
                    <span class=tone>{status}</span>
                    <code>{line}</code>
                    <span class="muted">{circumstances}</span>
                </summary>
                {move || opened.get().then(|| details(&exchange))}
            </details>
        </li>
    }
}

fn details(exchange: &Exchange) -> impl IntoView + use<> {
    let sent =
        exchange.headers.iter().map(|header| [header.name.clone(), header.value.clone(), header.origin.to_string()]);
    let received =
        exchange.reply.iter().flat_map(|head| head.headers.clone()).map(|(name, value)| [name, value, String::new()]);
    let cut = (exchange.reply_size > BODY_KEPT as u64)
        .then(|| format!("\n… the start of {} bytes", grouped(exchange.reply_size)));
    let reply = exchange.failure.clone().unwrap_or_else(|| exchange.reply_body.clone() + &cut.unwrap_or_default());
    let sent = half("Sent", sent.collect(), exchange.body.clone().unwrap_or_default());
    view! { <div class="exchange">{sent}{half("Received", received.collect(), reply)}</div> }
}

fn half(title: &'static str, headers: Vec<[String; 3]>, body: String) -> impl IntoView {
    let row = |[name, value, origin]: [String; 3]| view! { <tr><th scope="row">{name}</th><td class="code">{value}</td><td class="muted">{origin}</td></tr> };
    let is_bodiless = body.is_empty();
    view! {
        <div>
            <table><caption>{title}</caption><tbody>{headers.into_iter().map(row).collect::<Vec<_>>()}</tbody></table>
            <pre tabindex="0" hidden=is_bodiless>{body}</pre>
        </div>
    }
}
