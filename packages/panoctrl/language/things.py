"""Nouns for things that have no category of their own.

There are many so that the parser learns what a name is, and not a list of names.
"""

from panoctrl.language.nouns import Habit
from panoctrl.language.vocabulary import listed

_SMALL = Habit(-16, 12, 12)
_BY_HABIT = {
    _SMALL: """
        abacus, alarm clock, amulet, apple, ashtray, banana, basket, beaker, binder, binoculars, birdcage, blanket,
        blender, board game, bonsai, bread, bread bin, briefcase, brochure, brush, bust, button, cake, calculator,
        camera, can, candelabra, carafe, card reader, carton, cash register, casserole, cassette, centrepiece, charger,
        cheese, chess set, clipboard, coaster, coffee maker, coffee pot, colander, compass, cone, controller, cookie
        jar, crystal ball, cupcake, cutting board, decanter, desk organiser, diary, dish, dish rack, dispenser, doll,
        envelope, figurine, first aid kit, fishbowl, flashlight, flask, flowerpot, folder, food processor, fork, fruit
        bowl, frying pan, game console, gem, gift, glass, globe, glove, goblet, gramophone, grinder, hair dryer, hammer,
        hand sanitizer, handbag, handle, hat, headphones, helmet, hourglass, incense burner, inkwell, iron, jar,
        jewellery box, jug, juicer, kettle, key, knife, knife block, knob, lantern, lemon, letter, loaf, lunch box,
        magazine, melon, menu, metronome, microphone, microscope, model ship, modem, mortar, music box, napkin,
        necklace, newspaper, notebook, oil can, orb, orchid, ornament, package, paintbrush, palette, pan, paper
        shredder, paper towel, parcel, pen, pencil, perfume bottle, pie, piggy bank, pineapple, pipe, pitcher, pizza,
        plate, platter, pot, potion, printer, projector, purse, quill, radio, record player, remote control, rice
        cooker, router, salt shaker, sandwich, saucepan, saucer, saxophone, scale, scanner, scissors, scroll, seashell,
        sewing machine, skull, snow globe, soap, spell book, spoon, stand mixer, stapler, stereo, sticker, succulent,
        sword, tablet, tag, tankard, tea set, teacup, teapot, teddy bear, terrarium, thermos, tin, toaster, toilet roll,
        toolbox, toothbrush, toy, toy train, tray, trophy, trumpet, tube, turntable, typewriter, ukulele, urn, violin,
        waffle iron, wallet, watch, watering can, webcam, wine rack, wok, wrench
    """,
    Habit(-24, 42, 34): """
        air hockey table, altar, appliance, aquarium, banquette, bar, bar cart, barbecue, barricade, barrier, bassinet,
        beanbag, bidet, billiard table, bleachers, booth, buffet, bunk, bureau, cabin trunk, camp bed, checkout, chest,
        chest freezer, chest of drawers, coffin, console, contraption, control panel, conveyor belt, cooking range, cot,
        cradle, credenza, crib, cubicle, daybed, deckchair, dishwasher, display case, divan, dj booth, drafting table,
        dressing table, drum kit, drum set, dryer, dumpster, engine, exercise bike, fire pit, font, foosball table,
        footstool, forge, four-poster, freezer, futon, generator, go-kart, grand piano, grill, gurney, hammock,
        harpsichord, hay bale, high chair, hob, hot tub, hutch, jacuzzi, jet ski, kennel, kitchen island, landing, lawn
        mower, lectern, ledge, loom, lounger, machine, massage table, mattress, media unit, mixing desk, operating
        table, ottoman, pedestal, pew, photocopier, picnic blanket, ping pong table, planter, platform, playpen, plinth,
        podium, pool table, potter's wheel, pouf, pram, printing press, pulpit, quad bike, rack, raft, reception desk,
        rocker, rocking horse, safe, salad bar, sandbox, sarcophagus, seesaw, serving cart, shoe rack, shopping cart,
        shopping trolley, showcase, sideboard, skip, sled, sleeping bag, spinning wheel, stall, stand, step, stretcher,
        stroller, structure, sun lounger, table saw, throne, toy chest, treadmill, trestle, trolley, trunk, tv stand,
        unit, urinal, vanity, weight bench, wheelbarrow, wheelchair, wood stove, woodpile, workbench, workstation,
        worktop, xylophone
    """,
    Habit(-6, 24, 52): """
        airlock, alcove, angel, arcade machine, archway, armoire, armour, atm, balcony, bamboo, banister, beam, blind,
        boiler, bookend, bulkhead, cactus, cage, candlestick, cash machine, cello, clothes rack, coat hook, coat rack,
        cross, cryopod, display rack, door frame, double bass, drinking fountain, easel, elevator, entrance, escalator,
        exit, fire door, fire escape, floor mirror, folding screen, furnace, garage door, gargoyle, gas pump, gateway,
        gong, grandfather clock, gravestone, handrail, harp, hat rack, hat stand, hatch, headstone, idol, jukebox,
        ladder, ladder shelf, lift, locker, mailbox, mannequin, mast, menu board, monolith, music stand, newspaper box,
        niche, opening, organ, panel, pantry, parking meter, partition, passage, phone booth, pinball machine, pole,
        porch, portal, post, postbox, punching bag, ramp, reed, revolving door, room divider, sapling, scarecrow,
        screen, server rack, shop window, shutter, signboard, skeleton, slot machine, snowman, stairwell, stalagmite,
        standing stone, stepladder, stoop, storefront, sunflower, surfboard, telescope, ticket machine, topiary, torii,
        totem pole, tree trunk, trellis, tripod, turnstile, utility pole, vacuum cleaner, vending machine, water cooler,
        water heater, water pump, window frame
    """,
    Habit(10, 26, 22): """
        advertisement, air vent, alarm, antler, arrow, awning, badge, barometer, basketball hoop, beehive, bell, bird
        feeder, birdhouse, bracket, bulletin board, cable, calendar, canvas, carving, certificate, chain, chalkboard,
        chart, coat of arms, cobweb, corkboard, crest, crucifix, cuckoo clock, dartboard, decoration, diploma, display,
        drawing, dreamcatcher, duct, emblem, engraving, exit sign, extractor, fire alarm, flyer, frame, fresco, fuse
        box, garland, gauge, grate, hand dryer, hanging basket, hologram, hook, hose, icon, inscription, intercom,
        intercom panel, keypad, label, lettering, lever, light switch, logo, loudspeaker, mantelpiece, map, marquee,
        mask, medicine cabinet, meter, monitor bank, mosaic, mural, nameplate, neon sign, nest, notice, noticeboard,
        number plate, pegboard, pennant, photo, photograph, pinboard, placard, plaque, porthole, portrait, print,
        projection screen, range hood, relief, road sign, rope, sconce, scoreboard, security camera, shield, sketch,
        spice rack, stop sign, street sign, switch, symbol, tapestry, thermometer, thermostat, timetable, torch, towel
        rail, valve, vent, viewport, wall hanging, wall light, weather vane, wind chime, window box, windowsill, wire,
        wreath
    """,
    Habit(-30, 20, 20): """
        amplifier, anchor, ant hill, anvil, ash heap, axe, ball, barrel, barrow, basketball, beach ball, birdbath,
        block, bollard, boot, brazier, brick, broom, buoy, cairn, canister, cannon, cardboard box, cauldron, cinder
        block, coil, container, cooler, coral, cradle swing, crystal, curb, dog bed, doormat, drain, drum, duffel bag,
        dumbbell, fern patch, fire bowl, fishing net, flower bed, football, footprint, fuel can, garbage bag, garden
        gnome, grave, gutter, hamper, haystack, hole, jerrycan, keg, kerb, laundry basket, lily pad, litter box, lobster
        pot, log, manhole, milk churn, mop, mound, mushroom, oil drum, pallet, pebble, pet bowl, plank, power strip,
        puddle, pumpkin, rake, recycling bin, rose bush, rut, sack, saddle, sandal, sandbag, sandcastle, shovel,
        skateboard, slab, sleigh, snowdrift, space heater, spade, starfish, stepping stone, stone, stump, subwoofer,
        sundial, tide pool, toadstool, tombstone, toy box, traffic cone, trapdoor, treasure chest, tree stump, tricycle,
        trough, tulip, tumbleweed, tussock, tyre, vat, wastebasket, wheel, yoga mat
    """,
    Habit(-6, 38, 26): """
        airstream, ambulance, bandstand, barge, beach hut, boathouse, buggy, bulldozer, bunker, bus shelter, bus stop,
        cab, camper, campervan, canoe, caravan, carousel, carport, carriage, cart, catamaran, cave, chariot, chicken
        coop, climbing frame, convertible, coral reef, corral, coupe, crowd, digger, dinghy, dock, dugout, embankment,
        enclosure, excavator, ferry, fire engine, flower stall, food cart, food truck, footbridge, forklift, galleon,
        garage, gazebo, goal, golf cart, gondola, greenhouse, guardrail, hangar, hatchback, hot spring, hovercraft, hut,
        igloo, jeep, jetty, kayak, kiosk, lander, lifeboat, limousine, loading dock, locomotive, longship, market stall,
        mech, minivan, moped, newsstand, outbuilding, outhouse, overpass, paddock, parapet, parking lot, patio,
        pavilion, pen gate, pergola, pickup, pier, playground, police car, rover, rowboat, schooner, shack, shed,
        shipping container, shipwreck, shrine, shuttle, skiff, slide, snowmobile, spaceship, speedboat, stable, stage,
        stagecoach, stone wall, submarine, subway entrance, suv, swing, tank, tanker, teepee, terrace, tractor, tractor
        trailer, trailer, trampoline, trawler, tunnel, underpass, vehicle, wagon, well, wigwam, wreck, yacht, yurt
    """,
    Habit(14, 34, 44): """
        abbey, antenna, apartment block, aqueduct, arch, bakery, bank, baobab, basilica, beacon, beech, belfry, bell
        tower, bungalow, butte, cedar, chalet, chapel, cherry tree, chimney, citadel, clock tower, colonnade, colossus,
        cooling tower, crag, crane, cypress, dam, derrick, dome, elm, facade, factory, farmhouse, ferris wheel,
        flagpole, fort, gable, gas station, gatehouse, geyser, high-rise, hospital, hotel, iceberg, inn, keep, launch
        pad, library, lodge, manor, mansion, maple, memorial, mesa tower, mill, minaret, monastery, monument, mosque,
        motel, museum, obelisk, observatory, office block, oil rig, pagoda, palace, pharmacy, pinnacle, poplar, power
        line, pub, pylon, pyramid, rampart, redwood, refinery, restaurant, rock face, rocket, roller coaster, rooftop,
        ruin, satellite dish, school, sea stack, sequoia, silo, smokestack, sphinx, spire, spruce, stadium, station,
        steeple, stupa, supermarket, tavern, telephone pole, tenement, theatre, tornado, town hall, townhouse,
        treehouse, turret, viaduct, villa, volcano, warehouse, watchtower, water tower, water wheel, wind turbine,
        ziggurat
    """,
    Habit(2, 75, 20): """
        aisle, alley, alleyway, archipelago, avenue, bay, bike lane, bluff, boardwalk, brook, canal, canyon, car park,
        causeway, city, clearing, coast, coastline, cornfield, cove, crater, crossing, crosswalk, delta, driveway, dune,
        escarpment, estuary, field, fjord, flowerbed, foothill, footpath, garden, glacier, gorge, grove, hamlet,
        harbour, headland, hedgerow, highway, hillside, horizon, inlet, intersection, island, jungle, lagoon, lane, lava
        flow, lawn, marsh, meadow, mesa, moat, moor, motorway, mountain range, oasis, orchard, outcrop, pasture,
        pathway, pavement, peninsula, plateau, promenade, quarry, quay, railway, railway track, rapids, ravine, reef,
        reservoir, rice terrace, ridge, riverbed, runway, sand dune, sandbar, shore, shoreline, sidewalk, skyline,
        slope, snowfield, swamp, tennis court, thicket, town, tree line, valley, village, vineyard, walkway, waterfront,
        wetland, wharf, wheat field
    """,
    Habit(36, 24, 18): """
        airship, albatross, angelfish, asteroid, aurora, bat, bee, biplane, black hole, blimp, butterfly, cable car,
        comet, condor, constellation, contrail, crow, dove, dragon, dragonfly, drone, eagle, eclipse, falcon, firefly,
        firework, floating island, flying saucer, galaxy, gas giant, glider, gull, hang glider, hawk, helicopter, hot
        air balloon, hummingbird, jellyfish, jet, kite, lightning bolt, manta ray, meteor, milky way, mothership,
        nebula, owl, parachute, parrot, phoenix, planet, pterodactyl, rainbow, raven, satellite, seagull, shooting star,
        space station, sparrow, star, starship, storm, storm cloud, sunrise, sunset, swallow, thundercloud,
        thunderstorm, ufo, vulture, wormhole, wyvern, zeppelin
    """,
    Habit(72, 50, 50): """
        air duct, canopy, ceiling lamp, ceiling light, ceiling panel, ceiling rose, crossbeam, cupola, disco ball,
        fluorescent light, girder, glass dome, glass roof, hanging lamp, light bulb, light fitting, light fixture, loft
        hatch, mirror ball, mobile, oculus, paper lantern, pendant light, rafter, roof beam, roof light, smoke detector,
        spotlight, sprinkler, stalactite, strip light, sunroof, track light, vault, vaulted ceiling
    """,
}
CREATURES = listed("""
    alien, android, antelope, badger, bear, beaver, beetle, bison, boar, calf, camel, centaur, cheetah, chicken, coyote,
    crab, crocodile, deer, dinosaur, dolphin, duck, elephant, elk, fish, foal, fox, frog, gazelle, ghost, goat, goblin,
    golem, goose, gorilla, griffin, hamster, hare, hedgehog, hen, hippo, hound, hyena, kangaroo, koala, labrador, lamb,
    leopard, lion, lizard, lobster, lynx, monkey, monster, moose, octopus, ogre, ostrich, otter, ox, panda, peacock,
    penguin, pig, pigeon, polar bear, poodle, puffin, rabbit, raccoon, ram, rat, reindeer, rhino, robot, rooster, seal,
    shark, sheep, snake, spider, squirrel, stallion, terrier, tiger, toad, tortoise, troll, turkey, turtle, unicorn,
    walrus, whale, wolf, yak, zebra, zombie
""")
# These have the category `person`.
PEOPLE = listed("""
    acrobat, archer, artist, astronaut, athlete, baby, baker, barista, bartender, blacksmith, boy, bride, builder,
    businessman, busker, butcher, captain, cashier, chef, clerk, clown, couple, cowboy, customer, cyclist, dancer,
    detective, diver, doctor, driver, dwarf, elf, employee, engineer, explorer, farmer, father, figure, firefighter,
    fisherman, friend, gardener, gentleman, girl, grandmother, guard, guide, guitarist, guy, hiker, hunter, jogger, kid,
    king, knight, lady, librarian, little girl, magician, mechanic, merchant, monk, mother, musician, ninja, nun, nurse,
    old man, painter, passenger, passer-by, photographer, pilot, pirate, police officer, priest, princess, queen,
    ranger, receptionist, referee, runner, sailor, samurai, scientist, security guard, shepherd, shopper, singer, skier,
    soldier, sorceress, stranger, street performer, student, surfer, swimmer, teacher, teenager, toddler, tourist,
    traveller, vendor, viking, visitor, waiter, waitress, warrior, witch, wizard, worker, young woman
""")
OTHER_NOUNS = {noun: habit for habit, nouns in _BY_HABIT.items() for noun in listed(nouns)}
OTHER_NOUNS |= dict.fromkeys(CREATURES, Habit(-18, 26, 22))
SMALL_NOUNS = listed(_BY_HABIT[_SMALL])
# Named with no article and no number.
MASS_NOUNS = listed("""
    graffiti, scaffolding, luggage, firewood, laundry, machinery, shelving, seating, driftwood, rubble, bunting, cattle,
    gym equipment, pottery, farmland, woodland, open water, traffic, surf, cabinetry, wreckage, foliage, string lights,
    artwork, bedding, furniture, merchandise, clothing, produce, fencing, signage, greenery, ivy, seaweed, lumber,
    cargo, debris, trash, equipment, pipework, stonework, scrubland, parkland, kelp, lava, crockery, fairy lights,
    french doors, blinds, drapes, steps, ruins, woods, railings, shelves
""")
# Named with `the`. Some have a word for a direction in them.
PROPER_NOUNS = listed("""
    eiffel tower, great wall, southern cross, north star, big dipper, golden gate bridge, colosseum, matterhorn,
    pacific, mona lisa, statue of liberty, taj mahal, earth, rings of saturn, thames, front desk, back porch, east wing,
    rear exit, setting sun, rising sun, crescent moon, old town, main entrance, check-in desk, way out, city lights,
    rocky mountains, northern lights, west gate, front porch, back stairs, north tower, left luggage office, front gate,
    back gate, south pier, alps, grand canyon, empire state building, full moon, open sea, brooklyn bridge, parthenon,
    nile, sydney opera house, buddha
""")
# `a stack of books` is one thing.
COLLECTIVES = listed("""
    row, stack, pile, cluster, group, line, set, herd, flock, bunch, heap, wall, rack, collection, bank, grove, field,
    string, tray, basket, patch, fleet, school, ring, shelf, bowl, range, roll, bundle, clump, stand, crowd, swarm,
    pack, pod, display, assortment, array, series, stretch, section, piece, flight, bed, pot, vase, jar, box, crate,
    chain, tangle, maze, column, circle
""")
# The first noun of a compound, as in `garden bench`.
PURPOSES = listed("""
    garden, kitchen, office, street, corner, wall, floor, desk, beach, park, fishing, cargo, storage, display, trophy,
    coffee, tea, wine, ice cream, popcorn, ticket, gaming, writing, reading, dining, work, tool, toy, baby, dog, bird,
    space, war, water, fire, snow, sea, mountain, farm, school, police, pirate, circus, church, temple, radio, computer,
    music, card, magazine, towel, shoe, bike, boat, plant, flower, fruit, candy, book, lamp, piano, guitar, tv, camping,
    child's, artist's, sailor's, shepherd's, doctor's, king's, airship, castle, desert, jungle, train, ikea, led, food,
    drinks, snack, gift, souvenir, jewellery, clothing, hat, wood, grain, hay, oil, gas, steam, power, control,
    security, safety, emergency, exit, entry, service, delivery, information, reception, laundry, bathroom, bedroom,
    patio, picnic, pool, harbour, river, lake, rail, road, traffic, bus, city, village, market, metal, glass, paper,
    rubber, rope, slab, tile, bamboo, cherry, apple, rose, palm, lemon, herb, spice, bread, pizza, noodle, sushi, beer,
    soda, juice, espresso, weapon, sword, potion, spell, crystal, dragon, ghost, star, moon, sun, solar, laser, robot,
    video, game, movie, photo, art, science, medical, lab, exercise, sports, tennis, golf, ski, surf, racing, army,
    guard, watch, signal, weather, christmas, wedding, party, side, end, front, back, rear, top
""")
# The second noun of a compound, as in `guitar stand`.
HEADS = listed("""
    stand, rack, machine, holder, case, unit, station, display, stall, cart, shed, dispenser, cage, frame, tank, booth,
    kit, maker, trolley, chest, basket, pod, terminal, press, shelter, enclosure, pile, collection, model, hook, pump,
    box, bin, counter, cabinet, locker, hut, house, tower, pole, post, sign, board, panel, screen, wheel, mill, kiosk,
    cooler, heater, warmer, feeder, hanger, carrier, launcher, generator, console, platform, pit, bay, dock, bed, ring,
    shrine, wagon, truck, barrel, jar, pot, bag, mat, cover, container, installation, exhibit
""")
