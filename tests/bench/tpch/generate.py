"""Seeded data with the sizes, keys and value ranges of TPC-H's tables. Scale 1 is about 1 GB."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta
from random import Random

Row = tuple[object, ...]

NATIONS_BY_REGION = {
    "AFRICA": "ALGERIA,ETHIOPIA,KENYA,MOROCCO,MOZAMBIQUE",
    "AMERICA": "ARGENTINA,BRAZIL,CANADA,PERU,UNITED STATES",
    "ASIA": "INDIA,INDONESIA,JAPAN,CHINA,VIETNAM",
    "EUROPE": "FRANCE,GERMANY,ROMANIA,RUSSIA,UNITED KINGDOM",
    "MIDDLE EAST": "EGYPT,IRAN,IRAQ,JORDAN,SAUDI ARABIA",
}
SEGMENTS = "AUTOMOBILE BUILDING FURNITURE HOUSEHOLD MACHINERY".split()
PRIORITIES = "1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW".split(",")
MODES = "AIR,REG AIR,RAIL,SHIP,TRUCK,MAIL,FOB".split(",")
INSTRUCTIONS = "DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN".split(",")
TYPE_WORDS = ("STANDARD SMALL MEDIUM LARGE ECONOMY PROMO",
              "ANODIZED BURNISHED PLATED POLISHED BRUSHED", "TIN NICKEL BRASS STEEL COPPER")
CONTAINER_WORDS = ("SM LG MED JUMBO WRAP", "CASE BOX BAG JAR PKG PACK CAN DRUM")
COLOURS = ["green", "forest"] + [f"{shade}{hue}" for shade in
                                 "pale dark warm cold dull deep soft rich thin".split() for hue in
                                 "red blue grey pink tan rose teal plum gold lime".split()]
WORDS = ("special requests accounts deposits packages ideas quiet final regular bold even pending "
         "sleep wake boost serve among above beside the slowly daily never often").split()
DAYS = [str(date(1992, 1, 1) + timedelta(days)) for days in range(2600)]
LAST_ORDER_DAY = DAYS.index("1998-08-02")
TODAY = DAYS.index("1995-06-17")
SUPPLIERS_PER_PART = 4


def money(cents: int) -> str:
    return f"{cents / 100:.2f}"


def retail_cents(part: int) -> int:
    return 90000 + part // 10 % 20001 + 100 * (part % 1000)


class Generator:
    """Each method gives one table's rows, the same at every call."""

    def __init__(self, scale: float) -> None:
        self.suppliers = max(10, int(10_000 * scale))
        self.customers = max(10, int(150_000 * scale))
        self.parts = max(10, int(200_000 * scale))
        self.order_count = 10 * self.customers
        rng = Random("prose")
        self.prose = " ".join(rng.choices(WORDS, k=20_000))

    def tables(self) -> dict[str, Iterator[Row]]:
        return {"region": self.region(), "nation": self.nation(), "supplier": self.supplier(),
                "customer": self.customer(), "part": self.part(), "partsupp": self.partsupp(),
                "orders": (order for order, _ in self.sales()),
                "lineitem": (line for _, lines in self.sales() for line in lines)}

    def text(self, rng: Random, longest: int) -> str:
        start = rng.getrandbits(16)
        return self.prose[start:start + longest * (30 + start % 71) // 100]

    def supplier_of(self, part: int, choice: int) -> int:
        return (part + part // self.suppliers + choice * (self.suppliers // 4)) % self.suppliers + 1

    def contact(self, rng: Random) -> Row:
        """An address, a nation, a phone number and a balance."""
        nation = rng.randrange(25)
        digits = str(rng.randrange(10**9, 10**10))
        phone = f"{nation + 10}-{digits[:3]}-{digits[3:6]}-{digits[6:]}"
        return self.text(rng, 40), nation, phone, money(rng.randint(-99999, 999999))

    def region(self) -> Iterator[Row]:
        rng = Random("region")
        for key, name in enumerate(NATIONS_BY_REGION):
            yield key, name, self.text(rng, 115)

    def nation(self) -> Iterator[Row]:
        rng = Random("nation")
        for key, name in enumerate(",".join(NATIONS_BY_REGION.values()).split(",")):
            yield key, name, key // 5, self.text(rng, 114)

    def supplier(self) -> Iterator[Row]:
        rng = Random("supplier")
        for key in range(1, self.suppliers + 1):
            remark = " Customer made Complaints" if rng.random() < 0.0005 else ""
            yield key, f"Supplier#{key:09}", *self.contact(rng), self.text(rng, 75) + remark

    def customer(self) -> Iterator[Row]:
        rng = Random("customer")
        for key in range(1, self.customers + 1):
            yield (key, f"Customer#{key:09}", *self.contact(rng), rng.choice(SEGMENTS),
                   self.text(rng, 116))

    def part(self) -> Iterator[Row]:
        rng = Random("part")
        for key in range(1, self.parts + 1):
            maker = rng.randint(1, 5)
            yield (key, " ".join(rng.sample(COLOURS, 5)), f"Manufacturer#{maker}",
                   f"Brand#{maker}{rng.randint(1, 5)}",
                   " ".join(rng.choice(words.split()) for words in TYPE_WORDS), rng.randint(1, 50),
                   " ".join(rng.choice(words.split()) for words in CONTAINER_WORDS),
                   money(retail_cents(key)), self.text(rng, 22))

    def partsupp(self) -> Iterator[Row]:
        rng = Random("partsupp")
        for part in range(1, self.parts + 1):
            for choice in range(SUPPLIERS_PER_PART):
                yield (part, self.supplier_of(part, choice), rng.randint(1, 9999),
                       money(rng.randint(100, 100000)), self.text(rng, 198))

    def sales(self) -> Iterator[tuple[Row, list[Row]]]:
        """Each order with its lines."""
        rng = Random("sales")

        def below(limit: int) -> int:  # Several times faster than randrange.
            return int(rng.random() * limit)

        for key in range(1, self.order_count + 1):
            day, total, open_lines = below(LAST_ORDER_DAY + 1), 0, 0
            lines: list[Row] = []
            for number in range(1, 2 + below(7)):
                part, quantity = 1 + below(self.parts), 1 + below(50)
                cents, discount, tax = quantity * retail_cents(part), below(11), below(9)
                shipped = day + 1 + below(121)
                received = shipped + 1 + below(30)
                total += cents * (100 - discount) * (100 + tax) // 10000
                open_lines += shipped > TODAY
                lines.append((key, part, self.supplier_of(part, below(SUPPLIERS_PER_PART)), number,
                              quantity, money(cents), money(discount), money(tax),
                              "N" if received > TODAY else "RA"[below(2)],
                              "O" if shipped > TODAY else "F", DAYS[shipped],
                              DAYS[day + 30 + below(61)], DAYS[received], INSTRUCTIONS[below(4)],
                              MODES[below(7)], self.text(rng, 43)))
            # Every third customer never orders.
            customer = 3 * below(self.customers // 3) + 1 + below(2)
            status = "F" if open_lines == 0 else "O" if open_lines == len(lines) else "P"
            yield (key, customer, status, money(total), DAYS[day], PRIORITIES[below(5)],
                   f"Clerk#{1 + below(1000):09}", 0, self.text(rng, 78)), lines
