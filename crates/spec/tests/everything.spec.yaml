task_id: checkout
status: approved
summary: Customers can pay for a cart
version: 3
context: {language: python}
environment: {required_packages: [fastapi]}
global_verification: [make lint]
endpoints:
  - {route: /menu, file: ./app/menu.py, rate_limit: 100 per 15 minutes, response_schema: null}
local_goals:
  - id: L1
    description: Paying creates an order
    verification:
      type: http
      method: post
      url: http://localhost:8000/v1/carts/42/pay?dry=0
      headers: {Accept: application/json}
      body: {tip: 2, card: test}
      requires_auth: true
      request_schema: {required: [card]}
      expect:
        status_code: 201
        response_schema:
          type: object
          description: An order
          required: [order]
          properties: {order: {required: [id]}}
        body_contains: paid
        body_regex: "\d+\.\d\d"
        headers_contain: {Location: /orders}
        content_type: application/json
  - id: L2
    description: A cart that is not there cannot be paid
    verification: {type: http, method: POST, url: /v1/carts/0/pay, expect: {status: 404}}
  - id: L3
    verification:
      - type: cli
        command: pytest -k refunds
        expect: {stdout_contains: passed, stdout_regex: '\d passed', stdout_lines_min: 2}
      - {type: file_exists, path: legacy.py, expect: {exists: false}}
      - {type: content, path: README.md, expect: {content_contains: [Refunds], content_not_contains: TODO}}
      - {type: symbol, name: total, path: cart.py}
      - {type: symbol, symbol: GET /health}
      - {type: manual, description: The receipt is easy to read}
  - id: L4
    type: create
    blueprint: |
      router = APIRouter(prefix="/refunds")
      @router.post("/{order}")
      def refund(order): ...
  - Refunds are quick
