//! The entry points, tables and names that detection proposes.

use crate::plain_tables::{assert_cases, detected, outline, tables};

#[test]
fn envelopes_are_stepped_through() {
    let cases = [
        (r#"{"Id":"x","Status":"OK","ProviderName":"p","Invoices":[{"a":1}]}"#, "/Invoices"),
        (r#"{"total_items":0,"members":[]}"#, "/members"),
        (r#"{"d":{"results":[{"ID":1}],"__next":"n","__count":"5"}}"#, "/d/results"),
        (r#"{"@odata.context":"c","value":[{"ID":1}]}"#, "/value"),
        (
            r#"{"_links":{"self":{"href":"x"}},"_embedded":{"orders":[{"id":1}]},"page":{"size":1}}"#,
            "/_embedded/orders",
        ),
        (
            r#"{"data":{"shop":{"orders":{"pageInfo":{"hasNextPage":false},"edges":[{"node":{"id":1}}]}}}}"#,
            "/data/shop/orders/edges",
        ),
        (r#"{"type":"FeatureCollection","name":"n","features":[{"type":"Feature"}]}"#, "/features"),
        (r#"{"messages":[{"id":"1"}],"nextPageToken":"x","resultSizeEstimate":5}"#, "/messages"),
        (r#"{"ok":true,"messages":[{"ts":"1"}],"pin_count":0,"response_metadata":{"next_cursor":""}}"#, "/messages"),
        (r#"{"items":[{"a":1}],"has_more":true,"quota_max":300,"quota_remaining":299}"#, "/items"),
        (r#"{"apiVersion":"v1","kind":"PodList","metadata":{"resourceVersion":"1"},"items":[{"a":1}]}"#, "/items"),
        (r#"{"current_page":1,"data":[{"id":1}],"first_page_url":"x","from":1,"to":1,"path":"x","total":1}"#, "/data"),
        (r#"{"Items":[{"a":1}],"Count":1,"ScannedCount":1,"LastEvaluatedKey":{"a":1}}"#, "/Items"),
        (r#"{"hits":[{"a":1}],"nbHits":1,"nbPages":1,"hitsPerPage":20,"query":""}"#, "/hits"),
        (r#"{"results":[{"a":1}],"info":{"seed":"x","page":1}}"#, "/results"),
        (r#"{"QueryResponse":{"Customer":[{"Id":"1"}],"maxResults":1},"time":"t"}"#, "/QueryResponse/Customer"),
        (r#"[{"page":1},[{"a":1}]]"#, "/[2][]"),
        (r#"{"code":0,"message":"success","invoices":[{"a":1}],"page_context":{"page":1,"name":"n"}}"#, "/invoices"),
        (r#"{"messages":[],"result":[{"a":1}],"success":true,"result_info":{"page":1}}"#, "/result"),
        (r#"{"kind":"Listing","data":{"after":"x","modhash":"","children":[{"a":1}]}}"#, "/data/children"),
        (r#"{"status":"ok","message":{"total-results":1,"items":[{"a":1}]}}"#, "/message/items"),
        (r#"{"jsonrpc":"2.0","id":1,"result":[{"a":1}]}"#, "/result"),
        (r#"<posts><row Id="1"/></posts>"#, "/posts/row"),
        ("<rss><channel><title>t</title><item><title>a</title></item></channel></rss>", "/rss/channel/item"),
        ("<feed><title>t</title><entry><title>a</title></entry></feed>", "/feed/entry"),
        (
            "<GetOrdersResponse><Ack>Success</Ack><Version>1</Version><HasMoreOrders>false</HasMoreOrders>\
             <OrderArray><Order><Id>1</Id></Order></OrderArray><OrdersPerPage>9</OrdersPerPage></GetOrdersResponse>",
            "/GetOrdersResponse/OrderArray/Order",
        ),
        (
            r#"<Envelope xmlns:e="http://schemas.xmlsoap.org/soap/encoding/"><Header><Id>1</Id></Header><Body><ListResponse>
               <return e:arrayType="R[2]"><item><a>1</a></item><item><a>2</a></item></return></ListResponse></Body></Envelope>"#,
            "/Envelope/Body/ListResponse/return/item",
        ),
    ];
    assert_cases(&cases, |text| detected(text).entry_point);
}

#[test]
fn business_data_is_not_stepped_over() {
    let cases = [
        (r#"{"id":7,"status":"paid","total":20.5,"items":[{"sku":"a"},{"sku":"b"}]}"#, "/"),
        (r#"{"id":7,"item_count":2,"items":[{"sku":"a"},{"sku":"b"}]}"#, "/"),
        (r#"{"customer":"x","count":2,"items":[{"sku":"a"},{"sku":"b"}]}"#, "/"),
        (r#"{"title":"t","page_count":300,"chapters":[{"name":"a"}]}"#, "/"),
        (r#"{"from":"Leeds","to":"York","count":1,"legs":[{"mode":"rail"}]}"#, "/"),
        (r#"{"next_payment_date":"2026-01-01","payments":[{"amount":1}]}"#, "/"),
        (r#"{"note":null,"lines":[{"a":1}]}"#, "/"),
        (r#"{"page":1,"orders":[{"a":1}],"customers":[]}"#, "/"),
        (r#"{"info":{"patient":"p"},"results":[{"test":"a"}]}"#, "/"),
        (r#"{"page":1,"orders":[{"a":1}],"customers":[{"b":1}]}"#, "/"),
        (r#"{"invoice":{"number":"1","buyer":"b","lines":[{"a":1},{"a":2}]}}"#, "/invoice"),
        (r#"<catalog name="Spring"><book><t>a</t></book><book><t>b</t></book></catalog>"#, "/catalog"),
    ];
    assert_cases(&cases, |text| detected(text).entry_point);
}

#[test]
fn json_shapes_get_the_tables_that_a_person_would_make() {
    let cases = [
        (r#"[{"page":1,"total":2},[{"country":{"id":"A"},"value":1}]]"#, "Records(country_id, value)"),
        (r#"{"title":"t","records":[{"a":1}]}"#, "Document(title) records(a)"),
        (r#"[[1,"x"],[2,"y"]]"#, "Records(column_1, column_2)"),
        (r#"[{"id":1,"tags":["a"],"empty":[],"none":null}]"#, "Records(id, none) tags(value)"),
        (r#"[{"to":"x"},{"to":{"name":"y"}}]"#, "Records(to, to_name)"),
        (r#"[{"a":1,"A":2,"_id":3}]"#, "Records(a_2, A, _id_2)"),
        (r#"[{"tender":{"items":[{"a":1}]},"comments":{"data":[{"b":1}]}}]"#, "Records() tender_items(a) comments(b)"),
        (
            r#"{"data":{"issues":{"edges":[{"cursor":"c","node":{"title":"t","labels":{"edges":[{"node":{"name":"n"}}]}}}]}}}"#,
            "issues(cursor, title) labels(name)",
        ),
        (r#"{"2026-01-02":{"open":1},"2026-01-03":{"open":2}}"#, "Records(key, open)"),
        (r#"{"pages":{"736":{"title":"x"}}}"#, "pages(key, title)"),
        (r#"{"users":{"u1":{"name":"a","age":1},"u2":{"name":"b","age":2}}}"#, "users(key, name, age)"),
        (
            r#"{"ann":{"a":1,"b":2},"bo":{"a":1,"b":2},"cy":{"a":1,"b":2},"di":{"a":1,"b":2},"ed":{"a":1,"b":2}}"#,
            "Records(key, a, b)",
        ),
        (r#"[{"bill":{"a":1,"b":2},"ship":{"a":1,"b":2}}]"#, "Records(bill_a, bill_b, ship_a, ship_b)"),
        (r#"[{"icon":{"16x16":"a","48x48":"b"}}]"#, "Records(icon_16x16, icon_48x48)"),
        (r#"[{"n":1,"kids":[{"n":2,"kids":[{"n":3,"kids":[{"n":4,"kids":[{"n":5}]}]}]}]}]"#, "Records*(n)"),
    ];
    assert_cases(&cases, |text| outline(&detected(text)));
}

#[test]
fn xml_shapes_get_the_tables_that_a_person_would_make() {
    let cases = [
        (
            "<Order><Id>1</Id><Charges><Charge>2</Charge></Charges><Buyer><Party>p</Party></Buyer></Order>",
            "Order(Id, Buyer_Party) Charge(Charge)",
        ),
        (
            r#"<pt n="1" xmlns:x="urn:x"><extensions><x:PointExtension><x:hr>9</x:hr></x:PointExtension></extensions></pt>"#,
            "pt(n, extensions_PointExtension_hr)",
        ),
        (
            r#"<a xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="T"><type>t</type><b>1</b></a>"#,
            "a(xsi_type, type, b)",
        ),
        (r#"<note><to>x</to><p>See <a href="h">this</a> now.</p></note>"#, "note(to, p, p_a, p_a_href)"),
        (
            "<Invoice><Id>1</Id><SupplyChainTradeTransaction><ApplicableHeaderTradeAgreement>\
             <Seller><Address><City>a</City></Address><Tax><Number>1</Number></Tax></Seller>\
             <Buyer><Address><City>b</City></Address></Buyer>\
             </ApplicableHeaderTradeAgreement></SupplyChainTradeTransaction></Invoice>",
            "Invoice(Id, Seller_Address_City, Seller_Tax_Number, Buyer_Address_City)",
        ),
    ];
    assert_cases(&cases, |text| outline(&detected(text)));
}

#[test]
fn a_property_list_keeps_each_key_beside_its_value() {
    let text = "<plist><array><dict><key>Name</key><string>a</string><key>Size</key><integer>1</integer></dict>\
                <dict><key>Name</key><string>b</string></dict></array></plist>";
    let expected = "_id | _parent_id | element | position | value\n1 | 1 | key | 1 | Name\n2 | 1 | string | 2 | a\n\
                    3 | 1 | key | 3 | Size\n4 | 1 | integer | 4 | 1\n5 | 2 | key | 1 | Name\n6 | 2 | string | 2 | b";
    let found = tables(&detected(text), text);
    assert!(found.ends_with(expected), "{found}");
}

#[test]
fn a_tree_whose_fields_are_in_its_leaves_is_read() {
    let text = r#"{"kids":[{"kids":[{"kids":[{"kids":[{"kids":[{"a":1,"b":2,"c":3}]}]}]}]}],"a":0}"#;
    let found = tables(&detected(text), text);
    assert!(found.ends_with("6 | 5 | 1 | 2 | 3"), "{found}");
}
