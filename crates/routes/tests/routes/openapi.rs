use crate::{lines, table};

#[test]
fn a_document_replaces_the_table_and_keeps_its_places() {
    let found = table(&[(
        "app.py",
        "from fastapi import FastAPI\napp = FastAPI()\n@app.post('/a/{b}')\ndef a(b): pass",
    )]);
    let document = r##"{"security": [{"key": []}], "components": {"schemas": {"A": {"properties": {"id": {}}, "required": ["id"]}}},
        "paths": {"/a/{id}": {"post": {"responses": {"201": {"content": {"a/b": {"schema": {"$ref": "#/components/schemas/A"}}}}}}},
                  "/made": {"get": {"security": [], "parameters": [{"in": "query", "name": "q", "required": true}]}}}}"##;
    let table = found.replaced_by_openapi(document).unwrap();
    assert_eq!(lines(&table), ["POST /a/{id} 201 guard=key out=id!", "GET /made query=q!"]);
    assert_eq!((&*table.routes[0].file, table.routes[0].line), ("app.py", 3));
    for text in ["", "starting...\n{}", "[]", "{}"] {
        assert!(found.replaced_by_openapi(text).is_err(), "{text}");
    }
}
