"""Payment systems' exports: plain tables, each known by columns of its own."""

from collections.abc import Callable
from dataclasses import replace

from walkaway.ingestion.column_names import candidates
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.layout import Layout
from walkaway.ingestion.rows import Table
from walkaway.ingestion.vocabulary import status_name


def _shop(name: str, recognise: Callable[[Export], bool], layout: Layout) -> InputFormat:
    def read(file: Export) -> Table:
        table = file.table()
        return replace(table, form=f"{name} {table.form}", layout=replace(layout, is_from_shop=True))

    return InputFormat(
        name, recognise, read, ("payments",), columns=" ".join(layout.columns.values()).split()
    )


def _is_woocommerce(file: Export) -> bool:
    """Its plug-ins name the columns as they like, so a table of orders is also known by its statuses."""
    columns = [file.columns[place] for place in candidates("payments", "status", file.columns)[:1]]
    written = {str(record.get(column)).strip().lower() for record in file.first_records for column in columns}
    statuses = set(map(status_name, written)) - {""}
    has_own_statuses = bool(statuses & {"processing", "on_hold"}) and not statuses & {"paid", "succeeded"}
    return (
        file.has("date_created_gmt", "date_paid_gmt", "order_key", "N._Revenue_(formatted)")
        or any(status.startswith("wc-") for status in written)
        or (has_own_statuses and file.has("order_id", "order_number", "order_#", "order_status", "date_paid"))
    )


SHOPIFY = _shop(
    "Shopify", lambda file: file.has("financial_status"), Layout(is_cut_at_order=True, lists_order_items=True)
)
STRIPE = _shop(
    "Stripe",
    lambda file: file.has("created_date_(UTC)", "created_(UTC)"),
    Layout(statuses={"pending": "processing"}),
)
WOOCOMMERCE = _shop(
    "WooCommerce",
    _is_woocommerce,
    Layout(
        columns={"customer_id": "customer_user customer_user_id"},
        statuses={
            "paid": "processing ready_for_pickup",
            "unpaid": "checkout_draft draft auto_draft trash",
        },
        is_cut_at_order=True,
    ),
)
SQUARE = _shop(
    "Square",
    lambda file: file.has("gross_sales total_collected", "event_type net_sales"),
    Layout(
        columns={"customer_id": "customer_id customer_reference_id", "amount": "total_collected gross_sales"}
    ),
)
PAYPAL = _shop(
    "PayPal",
    lambda file: file.has("gross from_email_address", "gross balance_impact"),
    Layout(
        columns={"customer_id": "from_email_address", "amount": "gross"},
        statuses={
            "refunded": "reversed marked_as_refunded",
            "paid": "marked_as_paid",
            "pending": "processing",
            "unpaid": "removed",
        },
        # Many of these are completed, have a positive amount, and name a customer.
        other_types="hold|release|conversion|deposit|authori[sz]ation|transfer|fee|item|invoice|request",
    ),
)
WECHAT_PAY = _shop(
    "WeChat Pay",
    lambda file: file.has("交易时间 用户标识"),
    Layout(
        columns={
            "paid_at": "交易时间",
            "customer_id": "用户标识",
            "status": "交易状态",
            "amount": "订单金额 总金额 应结订单金额",
        },
        statuses={"unpaid": "refund revoked"},
    ),
)
