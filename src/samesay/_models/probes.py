"""Model-written pairs, run once through a model to see how loud each of its channels is."""

PROBE_PAIRS = (
    (
        "Ilse Varga (born 4 May 1931) is a Hungarian sculptor. She studied in Vienna and Paris.",
        "Ilse Varga was born in 1931.",
    ),
    (
        "After retiring from football in 1987, he coached several clubs in the second division.",
        "He never worked as a coach.",
    ),
    ("The river rises in the northern hills and flows 240 km to the sea.", "The river is famous."),
    ("Which planet has the most moons? Saturn", "Which planet has the most moons? It is Jupiter."),
    ("who wrote the opening song of the film? A studio band", "who wrote the song? nobody knows"),
    (
        "Take 500 mg twice a day with food, and stop if a rash or fever appears.",
        "The usual dose is one gram a day",
    ),
    (
        "The tenant must give thirty days' written notice; otherwise the deposit is forfeited.",
        "A tenant may leave without notice and keep the deposit.",
    ),
    (
        "The album, released by a small London label in 2004, won two awards and sold poorly. "
        "Critics praised its lyrics, and the group toured Japan and Australia the next spring.",
        "The group received awards for their album",
    ),
    ("Preheat the oven, whisk the eggs with sugar, then fold in the flour.", "Add the eggs last."),
    ("def total(prices): return sum(prices) * 1.2", "The function adds 20% tax to the prices."),
    ("12 boxes of 8 make 96, and 96 - 15 = 81.", "The answer is 81"),
    (
        "Okonkwo served as Minister of Finance from 1994 to 1999 and was later elected to the "
        "Senate, where she chaired the committee on trade.",
        "Okonkwo is a politician who was known for her work on education.",
    ),
    ("Plants turn light, water and carbon dioxide into sugar.", "Photosynthesis needs light."),
    ("I'm not sure, but I think it was in the late 18th century.", "It happened around 1790."),
    ("Die Stadt liegt am Rhein und hat 80.000 Einwohner.", "La ville est au bord du Rhin."),
    (
        "The company was founded by two brothers in Ohio. It makes pumps, valves and filters.",
        "The company is based in Texas",
    ),
)
