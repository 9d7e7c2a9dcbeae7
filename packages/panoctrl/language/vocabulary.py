"""Words for things that have no category, and for describing any thing.

There are many so that the parser learns what a name is, and not a list of names.
"""

from panoctrl.language.nouns import Habit


def listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(entry.split()) for entry in text.split(","))


SMALL = Habit(-16, 12, 12)
OVERHEAD = Habit(72, 50, 50)
FURNITURE = Habit(-24, 42, 34)
_BY_HABIT = {
    SMALL: """alarm clock, ashtray, basket, birdcage, blender, bonsai, bread bin, bust, cake, camera, candelabra,
        cash register, chess set, coffee maker, coffee pot, compass, cookie jar, crystal ball, decanter, desk
        organiser, doll, figurine, first aid kit, fishbowl, food processor, frying pan, game console, gramophone,
        hat, helmet, hourglass, incense burner, inkwell, jar, jewellery box, jug, kettle, lantern, loaf, lunch box,
        magazine, menu, microphone, microscope, model ship, music box, newspaper, notebook, orchid, paper shredder,
        pitcher, pizza, plate, printer, projector, radio, record player, remote control, rice cooker, router,
        saucepan, scale, scanner, sewing machine, skull, snow globe, stand mixer, stereo, succulent, sword, tablet,
        tea set, teapot, teddy bear, terrarium, toaster, toolbox, toy train, tray, trophy, trumpet, turntable,
        typewriter, ukulele, urn, violin, waffle iron, wine rack, spell book, oil can, potion, pie, parcel, cutting
        board, dish rack, knife block""",
    FURNITURE: """altar, aquarium, banquette, bar, bar cart, bassinet, billiard table, booth, buffet, bureau, chest,
        chest freezer, chest of drawers, coffin, console, cradle, credenza, daybed, dishwasher, divan, dj booth,
        dryer, drum set, footstool, four-poster, generator, grill, hammock, harpsichord, high chair, jacuzzi,
        kitchen island, loom, massage table, mattress, media unit, operating table, ottoman, pew, picnic blanket,
        planter, playpen, podium, pool table, pouf, pram, printing press, safe, shoe rack, sleeping bag, spinning
        wheel, stroller, sun lounger, throne, toy chest, treadmill, tv stand, vanity, weight bench, workbench,
        workstation, xylophone, cooking range, conveyor belt, engine, forge, sled, wheelbarrow, lawn mower, shopping
        trolley, go-kart, raft""",
    Habit(-6, 24, 52): """arcade machine, archway, armoire, atm, boiler, cactus, cash machine, coat rack, double
        bass, easel, elevator, escalator, exit, entrance, folding screen, furnace, harp, hat stand, hatch, ladder,
        locker, mailbox, mannequin, music stand, organ, pantry, parking meter, phone booth, portal, postbox, robot,
        room divider, scarecrow, server rack, slot machine, snowman, stepladder, surfboard, telescope, totem pole,
        tripod, turnstile, vacuum cleaner, vending machine, water heater, airlock, alcove, balcony, bamboo, torii,
        trellis, monolith, pole, astronaut, chef, clown, cowboy, dancer, farmer, fisherman, ghost, girl, boy, guard,
        hiker, king, monk, musician, pirate, samurai, soldier, waiter, witch, wizard, zombie, alien, angel, street
        performer, vendor, tourist""",
    Habit(10, 26, 22): """antler, awning, calendar, canvas, certificate, chart, coat of arms, corkboard, cuckoo
        clock, display, dreamcatcher, exit sign, fresco, fuse box, hologram, intercom, light switch, logo, map,
        mask, mosaic, mural, neon sign, noticeboard, photograph, plaque, porthole, portrait, projection screen,
        range hood, sconce, scoreboard, security camera, shield, spice rack, tapestry, thermostat, torch, towel
        rail, vent, viewport, wall hanging, wreath, basketball hoop, bell, bird feeder, birdhouse, timetable, wind
        chime, bulletin board""",
    Habit(-30, 20, 20): """anchor, anvil, badger, ball, barrel, bollard, brazier, broom, cannon, cauldron, cooler,
        crab, dog bed, drum, duck, flower bed, fox, frog, garden gnome, goat, goose, hamper, haystack, hedgehog,
        hen, keg, lamb, laundry basket, log, manhole, mushroom, otter, peacock, penguin, pig, puddle, pumpkin,
        rabbit, raccoon, sack, sandcastle, seal, sheep, squirrel, subwoofer, sundial, tombstone, tortoise, traffic
        cone, tree stump, tricycle, tyre, wastebasket, wolf, amplifier, dumbbell, yoga mat, fire bowl, oil drum,
        pallet, tide pool, crystal""",
    Habit(-6, 38, 26): """ambulance, bear, bison, bulldozer, bus stop, camel, camper, canoe, carousel, carriage,
        cart, deer, dinosaur, dock, dolphin, elephant, elk, ferry, fire engine, food cart, forklift, gazebo,
        gondola, golf cart, hut, kayak, kiosk, limousine, lion, locomotive, market stall, moose, newsstand,
        pavilion, pergola, pier, reindeer, shack, shark, shipwreck, shrine, slide, snowmobile, spaceship, stage,
        submarine, swing, tank, tiger, tractor, trailer, trampoline, unicorn, wagon, well, whale, zebra, chicken
        coop, coral reef, crowd, cave, tunnel, outhouse, shipping container, stone wall, terrace, ramp, mech,
        monster, hot spring, parking lot""",
    Habit(
        14, 34, 44
    ): """aqueduct, arch, bell tower, chapel, chimney, clock tower, crane, dam, dome, factory, farmhouse, ferris
        wheel, flagpole, geyser, hotel, iceberg, mansion, mill, minaret, monastery, monument, mosque, obelisk, oil
        rig, pagoda, palace, pylon, pyramid, rocket, roller coaster, ruin, satellite dish, silo, spire, stadium,
        town hall, treehouse, villa, volcano, watchtower, water wheel, chalet, citadel, tornado, viaduct, warehouse""",
    Habit(2, 75, 20): """canal, canyon, coastline, dune, glacier, gorge, grove, harbour, island, lagoon, marsh,
        mesa, mountain range, oasis, orchard, railway, ravine, ridge, sand dune, shoreline, skyline, town, valley,
        village, vineyard, waterfront, boardwalk, cornfield, lawn, pavement, sidewalk, crosswalk, hillside, rice
        terrace""",
    Habit(
        36, 24, 18
    ): """airship, aurora, bat, blimp, butterfly, cable car, comet, crow, dragon, drone, eagle, firework, galaxy,
        glider, hawk, helicopter, jet, kite, meteor, nebula, owl, parachute, parrot, planet, rainbow, satellite,
        seagull, shooting star, space station, star, storm, thundercloud, ufo, zeppelin, black hole, jellyfish""",
    OVERHEAD: """canopy, ceiling light, disco ball, light fixture, mobile, pendant light, rafter, smoke detector,
        spotlight, sprinkler, roof beam, cupola, glass roof, light bulb, paper lantern, oculus, strip light""",
}
OTHER_NOUNS = {noun: habit for habit, nouns in _BY_HABIT.items() for noun in listed(nouns)}
# Named with no article and no number.
MASS_NOUNS = listed("""
    graffiti, scaffolding, luggage, firewood, laundry, machinery, shelving, seating, driftwood, rubble, bunting,
    cattle, gym equipment, pottery, farmland, woodland, open water, traffic, surf, cabinetry, wreckage, foliage,
    string lights
""")
# Named with `the`. Some have a word for a direction in them.
PROPER_NOUNS = listed("""
    eiffel tower, great wall, southern cross, north star, big dipper, golden gate bridge, colosseum, matterhorn,
    pacific, mona lisa, statue of liberty, taj mahal, earth, rings of saturn, thames, front desk, back porch, east
    wing, rear exit, setting sun, rising sun, crescent moon, old town, main entrance, check-in desk, way out, city
    lights, rocky mountains
""")
# `a stack of books` is one thing.
COLLECTIVES = listed("""
    row, stack, pile, cluster, group, line, set, herd, flock, bunch, heap, wall, rack, collection, bank, grove,
    field, string, tray, basket, patch, fleet, school, ring, shelf, bowl, range
""")

COLOURS = listed("""
    red, green, blue, yellow, purple, orange, white, black, grey, gray, brown, pink, golden, silver, beige, teal,
    navy, crimson, turquoise, cream, ivory, olive, emerald, amber, scarlet, charcoal, burgundy, lilac, cyan, ochre,
    dark green, pale blue, light grey, bright red, deep blue, off-white, black and white, red and white,
    rust-coloured, jet-black
""")
MATERIALS = listed("""
    wooden, metal, glass, leather, velvet, stone, marble, oak, pine, walnut, mahogany, teak, bamboo, rattan, brass,
    copper, steel, iron, chrome, plastic, ceramic, porcelain, concrete, brick, linen, wool, silk, granite, crystal,
    paper, cast-iron, stainless steel, wrought iron, clay, canvas, cardboard, timber, sandstone, jade, neon, suede,
    plywood
""")
QUALITIES = listed("""
    small, large, big, tiny, huge, tall, low, long, wide, narrow, round, square, old, new, antique, modern, vintage,
    rustic, elegant, simple, plain, comfy, soft, heavy, shiny, dusty, broken, striped, open, closed, lovely, dark,
    pale, bright, massive, giant, towering, little, slender, ancient, ruined, rusty, weathered, worn, battered,
    sleek, ornate, carved, painted, polished, glowing, flickering, roaring, crackling, burning, sleeping, smiling,
    floating, winding, snowy, snow-capped, mossy, moss-covered, frozen, distant, lonely, cosy, plush, fluffy,
    gnarled, blooming, leafy, lush, rocky, steep, calm, sparkling, crumbling, abandoned, futuristic, holographic,
    medieval, gothic, baroque, persian, japanese, french, moroccan, victorian, mid-century, art deco, retro,
    l-shaped, built-in, wall-mounted, freestanding, floor-to-ceiling, hand-made, two-storey, three-seater,
    four-legged, 55-inch, king-size, full-length, arched, curved, framed, abstract, folding, sliding, spiral,
    hanging, parked, overturned, empty, cluttered, colourful, very old, really big, half-open, well-worn, brightly
    lit, enormous, majestic, quaint, grand, stained glass, electric
""")
# The first noun of a compound, as in `garden bench`.
PURPOSES = listed("""
    garden, kitchen, office, street, corner, wall, floor, desk, beach, park, fishing, cargo, storage, display,
    trophy, coffee, tea, wine, ice cream, popcorn, ticket, gaming, writing, reading, dining, work, tool, toy, baby,
    dog, bird, space, war, water, fire, snow, sea, mountain, farm, school, police, pirate, circus, church, temple,
    radio, computer, music, card, magazine, towel, shoe, bike, boat, plant, flower, fruit, candy, book, lamp, piano,
    guitar, tv, camping, child's, artist's, sailor's, shepherd's, doctor's, king's, airship, castle, desert, jungle,
    train, ikea, led
""")
# The second noun of a compound, as in `guitar stand`.
HEADS = listed("""
    stand, rack, machine, holder, case, unit, station, display, stall, cart, shed, dispenser, cage, frame, tank,
    booth, kit, maker, trolley, chest, basket, pod, terminal, press, shelter, enclosure, pile, collection, model,
    hook, pump
""")
# Parts and contents, which describe a thing and are not things themselves.
PARTS = listed("""
    legs, handles, knobs, buttons, drawers, doors, cushions, pillows, arms, wheels, hinges, rivets, nails, tassels,
    stripes, spots, carvings, panels, shutters, windows, sails, wings, leaves, branches, blossoms, edges, corners,
    feet, keys, shelves, sheets, curtains, tiles, lights, markings, scratches, fittings, accents, details, towers,
    eyes, seams
""")
PART = listed("""
    frame, top, lid, roof, base, handle, shade, seat, back, headboard, finish, pattern, cover, screen, door, trim,
    rim, border, canopy, mantel, quilt, spire, hull, trunk, tail, face, surface, front, dent, label, collar,
    chimney, glow
""")
STUFF = listed("""
    moss, dust, snow, ivy, rust, frost, paint, sand, mud, vines, cobwebs, leaves, flowers, books, papers, stickers,
    fruit, water, clutter, dishes, tools, toys, blankets, ornaments, graffiti, barnacles, gold, lace, jewels,
    bottles, food
""")
