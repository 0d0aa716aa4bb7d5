from decimal import Decimal

from onceward import tool
from tests.scripts.phone import body


def test_a_decimal_reaches_its_tool_exactly(phone):
    @tool
    def charge(amount: Decimal) -> None:
        phone.taps.append(amount)

    phone.tools.append(charge)
    source = body("""
        from decimal import Decimal
        ctx.call("charge", amount=Decimal("12345678901234567.89"))
        ctx.call("charge", amount=object())
    """)
    status = phone.run(source, permissions=["charge"])
    assert phone.taps == [Decimal("12345678901234567.89")]
    assert "not JSON serializable" in status.error.message
