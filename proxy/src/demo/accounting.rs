//! The demo accounting API: tenants, quotas, three ways of paging, and XML unless JSON is asked for.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant, SystemTime};

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;

use super::books::{self, TENANTS, Tenant};
use super::data::{Data, guid, object};
use super::{Demo, Parameters, header, number, text};

/// Each quota's length, its requests, and the header that counts them down.
const QUOTAS: [(Duration, usize, &str); 2] = [
    (Duration::from_secs(86_400), 5_000, "x-daylimit-remaining"),
    (Duration::from_secs(60), 60, "x-minlimit-remaining"),
];
const PAGE_SIZE: usize = 100;

/// When one tenant's requests of the last day came.
#[derive(Default)]
pub struct Usage(VecDeque<Instant>);

impl Usage {
    /// Counts a request and gives the quota headers, or else the seconds until one is allowed.
    fn spend(&mut self) -> Result<HeaderMap, u64> {
        while self.0.pop_front_if(|time| time.elapsed() >= QUOTAS[0].0).is_some() {}
        let mut headers = HeaderMap::new();
        for (length, allowed, name) in QUOTAS {
            let first = self.0.partition_point(|time| time.elapsed() >= length);
            let Some(left) = allowed.checked_sub(self.0.len() - first + 1) else {
                return Err(length.saturating_sub(self.0[first].elapsed()).as_secs() + 1);
            };
            headers.insert(name, left.into());
        }
        self.0.push_back(Instant::now());
        Ok(headers)
    }
}

fn problem(status: StatusCode, detail: &str) -> Response {
    let title = status.canonical_reason().unwrap_or_default();
    object! { "Title": title, "Status": usize::from(status.as_u16()), "Detail": detail }.into_json(status)
}

fn unauthorised(demo: &Demo, headers: &HeaderMap) -> Option<Response> {
    let allowed = demo.memory().grants.allows(header(headers, "authorization"));
    (!allowed)
        .then(|| problem(StatusCode::UNAUTHORIZED, "The token is missing, has expired, or is from an earlier launch"))
}

pub async fn connections(State(demo): State<Demo>, headers: HeaderMap) -> Response {
    let connection = |(index, tenant): (usize, &Tenant)| {
        object! { "id": guid(9, index), "tenantId": tenant.id, "tenantName": tenant.name }
    };
    let list = Data::List(TENANTS.iter().enumerate().map(connection).collect());
    unauthorised(&demo, &headers).unwrap_or_else(|| list.into_json(StatusCode::OK))
}

pub async fn resource(
    State(demo): State<Demo>,
    Path(resource): Path<String>,
    Query(parameters): Parameters,
    headers: HeaderMap,
) -> Response {
    if let Some(refusal) = unauthorised(&demo, &headers) {
        return refusal;
    }
    let Some(tenant) = TENANTS.iter().position(|tenant| tenant.id == header(&headers, "demo-tenant-id")) else {
        return problem(StatusCode::FORBIDDEN, "Demo-tenant-id does not name a connected organisation");
    };
    let quota = match demo.memory().usage[tenant].spend() {
        Ok(quota) => quota,
        Err(seconds) => return (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds.to_string())]).into_response(),
    };
    let response = match envelope(&TENANTS[tenant], &resource, &parameters) {
        Ok(data) if header(&headers, "accept").contains("application/json") => data.into_json(StatusCode::OK),
        Ok(data) => data.into_xml(),
        Err(refusal) => *refusal,
    };
    (quota, response).into_response()
}

fn envelope(tenant: &Tenant, resource: &str, parameters: &HashMap<String, String>) -> Result<Data, Box<Response>> {
    let not_found = || Box::new(problem(StatusCode::NOT_FOUND, "The demo has no such resource"));
    let (page, statuses) = (number(parameters, "page"), text(parameters, "Statuses"));
    let resource = resource.to_ascii_lowercase();
    let (kind, id) = resource.split_once('/').unwrap_or((&resource, ""));
    let (name, mut records) = match kind {
        "invoices" => ("Invoices", tenant.invoices(page.is_some() || !id.is_empty() || !statuses.is_empty())),
        "contacts" => ("Contacts", books::contacts()),
        "accounts" => ("Accounts", books::accounts()),
        "journals" => {
            let later = tenant.journals().into_iter().skip(number(parameters, "offset").unwrap_or(0));
            ("Journals", later.take(PAGE_SIZE).collect())
        }
        "reports" if id == "balancesheet" => ("Reports", vec![tenant.balance_sheet()]),
        _ => return Err(not_found()),
    };
    if !id.is_empty() && kind != "reports" {
        let keys = [format!("{}ID", name.trim_end_matches('s')), "InvoiceNumber".into()];
        let has_id =
            |record: &Data| keys.iter().filter_map(|key| record.get(key)).any(|own| own.eq_ignore_ascii_case(id));
        records = vec![records.into_iter().find(has_id).ok_or_else(not_found)?];
    }
    if !statuses.is_empty() {
        records.retain(|record| statuses.split(',').any(|status| record.get("Status") == Some(status)));
    }
    if let Some(filter) = parameters.get("where") {
        let (field, value) = comparison(filter).ok_or_else(|| {
            let message = r#"A filter is written Field=="text", with any quote in the text doubled"#;
            let error = object! { "ErrorNumber": 16, "Type": "QueryParseException", "Message": message };
            Box::new(error.into_json(StatusCode::BAD_REQUEST))
        })?;
        records.retain(|record| record.get(field) == Some(&value));
    }

    let now = Timestamp::try_from(SystemTime::now()).unwrap_or_default();
    let mut members = vec![
        ("Id", guid(8, now.subsec_nanosecond() as usize).into()),
        ("Status", "OK".into()),
        ("ProviderName", "Pleach demo service".into()),
        ("DateTimeUTC", books::epoch_date(now).into()),
    ];
    if let (Some(page), "invoices" | "contacts", "") = (page.map(|page| page.max(1)), kind, id) {
        let (size, count) = (number(parameters, "pageSize").unwrap_or(PAGE_SIZE).clamp(1, 1000), records.len());
        let pagination =
            object! { "page": page, "pageSize": size, "pageCount": count.div_ceil(size), "itemCount": count };
        members.push(("pagination", pagination));
        records = records.into_iter().skip((page - 1).saturating_mul(size)).take(size).collect();
    }
    members.push((name, records.into()));
    Ok(Data::Object(members))
}

/// The field and the text of `Field=="text"`.
fn comparison(filter: &str) -> Option<(&str, String)> {
    let (field, quoted) = filter.split_once("==")?;
    let text = quoted.trim().strip_prefix('"')?.strip_suffix('"')?;
    (!text.replace("\"\"", "").contains('"')).then(|| (field.trim(), text.replace("\"\"", "\"")))
}
