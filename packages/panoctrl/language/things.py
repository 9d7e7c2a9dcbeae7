"""Nouns for things that have no category of their own.

There are many so that the parser learns what a name is, and not a list of names.
"""

import random

from panoctrl.language.nouns import Habit
from panoctrl.language.vocabulary import listed

_SMALL = Habit(-16, 12, 12)
_BY_HABIT = {
    _SMALL: """
        abacus, accordion, air fryer, alarm clock, amulet, apple, ashtray, astrolabe, atlas, banana, banjo, basket,
        beaker, bell jar, binder, binoculars, birdcage, biscuit tin, blanket, blender, board game, bobbin, bonsai,
        boombox, bracelet, bread, bread bin, briefcase, brochure, brush, bun, burger, bust, button, cake, calculator,
        camcorder, camera, can, candelabra, carafe, card, card reader, carton, cash register, casserole, cassette,
        centrepiece, cereal box, chalice, charger, cheese, chess set, cigar, clipboard, coaster, cocktail, coffee maker,
        coffee pot, coin, colander, comb, compass, cone, controller, cookie jar, croissant, crown, crystal ball,
        cupcake, cutting board, dagger, decanter, desk organiser, diary, diorama, dish, dish rack, dispenser, doll,
        donut, drill, egg, envelope, eraser, feather, figurine, first aid kit, fishbowl, flashlight, flask, flowerpot,
        flute, folder, food processor, fork, fossil, fruit bowl, frying pan, funnel, game console, gamepad, gavel, gem,
        gift, glass, globe, glove, goblet, gramophone, grater, grinder, hair dryer, hammer, hand sanitizer, handbag,
        handle, harmonica, hat, headphones, headset, helmet, hourglass, incense burner, inkwell, iron, jar, jewellery
        box, jigsaw, joystick, jug, juicer, kettle, key, knife, knife block, knob, ladle, lantern, ledger, lemon,
        letter, loaf, locket, lunch box, magazine, magnifying glass, manuscript, marker, matchbox, melon, menu,
        metronome, microphone, microscope, mixing bowl, model ship, modem, mortar, muffin, music box, napkin, necklace,
        newspaper, notebook, nutcracker, oil can, orb, orchid, ornament, package, paintbrush, palette, pamphlet, pan,
        paper shredder, paper towel, paperweight, parcel, pastry, pear, pen, pencil, pepper mill, perfume bottle, pie,
        piggy bank, pineapple, pipe, pistol, pitcher, pizza, plate, platter, pocket watch, postcard, pot, potion,
        printer, projector, puppet, purse, puzzle, quill, radio, razor, record player, relic, remote control, rice
        cooker, rolling pin, router, ruler, salad, salt shaker, samovar, sandwich, saucepan, saucer, saxophone, scale,
        scanner, scissors, screwdriver, scroll, seashell, sewing machine, sextant, shaker, sieve, skull, snack, snow
        globe, soap, soap dish, spatula, spell book, sponge, spoon, spray can, stand mixer, stapler, steak, stereo,
        sticker, succulent, sword, syringe, tablet, tag, tambourine, tankard, tape measure, tea set, teacup, teapot,
        teddy bear, terrarium, test tube, thermos, tiara, tin, toaster, toilet roll, tome, toolbox, toothbrush, toy, toy
        train, tray, trophy, trumpet, tube, tumbler, tureen, turntable, typewriter, ukulele, urn, vial, violin, waffle
        iron, walkie-talkie, wallet, wand, watch, watering can, webcam, whisk, wig, wine rack, wok, wrench
    """,
    Habit(-24, 42, 34): """
        air hockey table, altar, analyser, appliance, aquarium, autoclave, bandsaw, banquette, bar, bar cart, barbecue,
        barricade, barrier, bassinet, beanbag, bidet, billiard table, bleachers, booth, buffet, bunk, bureau, cabin
        trunk, camp bed, changing table, checkout, chest, chest freezer, chest of drawers, coffee bar, coffin, command
        console, console, contraption, control panel, conveyor belt, cooking range, cot, cradle, credenza, crib,
        cubicle, daybed, deckchair, deep fryer, dining set, dishwasher, display case, divan, dj booth, dolly, drafting
        table, drawer unit, dressing table, drill press, drum kit, drum set, dryer, dumpster, engine, exercise bike,
        fire pit, fish tank, font, foosball table, footlocker, footstool, forge, four-poster, freezer, futon, generator,
        go-kart, grand piano, grill, gurney, hammock, harpsichord, hay bale, high chair, hob, hostess stand, hot tub,
        hutch, incubator, ironing board, jacuzzi, jet ski, kennel, kiln, kitchen island, kneeler, landing, lawn mower,
        lectern, ledge, loom, lounger, luggage cart, machine, massage table, mattress, media unit, mixing console,
        mixing desk, nurses' station, operating table, ottoman, pallet jack, papasan, patio set, pedestal, pew,
        photocopier, picnic blanket, ping pong table, planter, platform, playpen, plinth, podium, pool table, porch
        swing, potter's wheel, pouf, pram, printing press, pulpit, pushchair, quad bike, rack, raft, reception desk,
        rocker, rocking horse, roulette table, safe, salad bar, sandbox, sarcophagus, sawhorse, seesaw, serving cart,
        serving hatch, shoe rack, shopping cart, shopping trolley, showcase, sideboard, skip, sled, sleeping bag,
        spinning wheel, stall, stand, steamer trunk, step, stretcher, stroller, structure, sun lounger, synthesizer,
        table saw, tea trolley, throne, tool chest, toy chest, treadmill, trestle, trolley, trundle, trunk, tv stand,
        unit, urinal, vanity, washstand, weight bench, wheelbarrow, wheelchair, window seat, wood stove, woodpile,
        workbench, workstation, worktop, xylophone
    """,
    Habit(-6, 24, 52): """
        airlock, alcove, angel, arbour, arcade machine, archway, armoire, armour, atm, balcony, baluster, bamboo,
        banister, barber pole, beam, blast door, blind, boiler, bookend, bulkhead, buttress, cactus, cage, candlestick,
        caryatid, cash machine, cat tree, cello, charging station, climbing wall, clothes rack, coat hook, coat rack,
        confessional, cross, cryopod, cubby, cylinder, display rack, divider, door frame, double bass, drainpipe, dress
        form, drinking fountain, dummy, easel, elevator, entrance, entryway, escalator, exit, fingerpost, fire door,
        fire escape, flip chart, floor mirror, folding screen, furnace, gallows, garage door, gargoyle, gas pump,
        gatepost, gateway, gong, grandfather clock, gravestone, grille, handrail, harp, hat rack, hat stand, hatch,
        headstone, icicle, idol, jamb, jukebox, ladder, ladder shelf, larder, lift, linen press, locker, mailbox,
        mannequin, mast, maypole, megalith, menu board, milestone, monolith, monstera, music stand, newspaper box,
        niche, opening, organ, palisade, panel, pantry, parking meter, partition, passage, payphone, periscope, phone
        booth, pilaster, pinball machine, pole, porch, portal, portcullis, post, postbox, punching bag, ramp, reactor,
        reed, revolving door, room divider, sapling, scarecrow, screen, sentry box, server rack, shoji, shop window,
        shower stall, shutter, signboard, skeleton, slot machine, snowman, stairwell, stalagmite, stanchion, standing
        stone, stasis pod, stele, stepladder, stoop, storefront, suit of armour, sunflower, surfboard, teleporter,
        telescope, threshold, ticket machine, tiki torch, topiary, torii, totem pole, tree trunk, trellis, tripod,
        turnstile, utility pole, vacuum cleaner, vending machine, vestibule, vine, wall unit, water cooler, water
        heater, water pump, wind sock, window frame, yucca
    """,
    Habit(10, 26, 22): """
        access panel, advertisement, air vent, alarm, altarpiece, antler, arrow, awning, badge, barometer, basketball
        hoop, beehive, bell, bird feeder, birdhouse, blueprint, bracket, bulletin board, cable, calendar, call button,
        canvas, carving, certificate, chain, chalkboard, chart, coat of arms, coat peg, cobweb, collage, corkboard,
        cornice, crest, crucifix, cuckoo clock, curtain rod, dartboard, dashboard, decal, decoration, diagram, diploma,
        display, door handle, doorbell, dormer, drawing, dreamcatcher, duct, emblem, engraving, exit sign, extractor,
        fanlight, fascia, fire alarm, flyer, frame, fresco, frieze, fuse box, garland, gauge, graph, grate, hand dryer,
        hanger, hanging basket, headboard, hologram, hook, horseshoe, hose, icon, indicator, inscription, intercom,
        intercom panel, junction box, keypad, label, lettering, lever, license plate, light switch, lintel, logo,
        loudspeaker, louvre, mail slot, mantelpiece, map, marquee, mask, medicine cabinet, meter, monitor bank, mosaic,
        mural, nameplate, neon sign, nest, notice, noticeboard, number plate, patch, pegboard, pennant, photo,
        photograph, picture rail, pinboard, placard, plaque, porthole, portrait, price tag, print, projection screen,
        range hood, readout, relief, road sign, rope, schedule, sconce, scoreboard, security camera, shield, sketch,
        spice rack, star chart, stencil, stop sign, street sign, switch, symbol, tapestry, thermometer, thermostat,
        tile, timer, timetable, torch, touchscreen, towel rail, transom, triptych, valve, vent, video wall, viewport,
        viewscreen, wall hanging, wall light, weather vane, wind chime, window box, windowsill, wire, world map, wreath
    """,
    Habit(-30, 20, 20): """
        agave, amphora, amplifier, anchor, ant hill, anvil, ash heap, axe, bale, ball, barrel, barrow, basketball, beach
        ball, bedroll, birdbath, block, bollard, boot, bramble, brazier, brick, broom, buoy, cairn, canister, cannon,
        cardboard box, cauldron, chock, cinder block, coal scuttle, coil, compost heap, container, cooler, coral, crab
        trap, crack, cradle swing, crystal, curb, daisy, ditch, dog bed, doormat, doorstep, drain, drain cover, drum,
        duffel bag, dumbbell, dustpan, extension cord, fern patch, fire bowl, fishing net, flagstone, flower bed,
        football, footprint, fuel can, garbage bag, garden gnome, grating, grave, gutter, hamper, hassock, haystack,
        hole, hosepipe, ice chest, jerrycan, keg, kerb, kettlebell, laundry basket, leaf pile, lifebuoy, lily pad,
        litter box, lobster pot, log, manhole, marking, milk churn, molehill, mooring post, mop, mound, mushroom, oar,
        oil drum, paddle, paint can, pallet, paving stone, pebble, pet bowl, picnic basket, plank, plant pot, pothole,
        power strip, propane tank, puddle, pumpkin, rake, recycling bin, roadblock, rock pool, rose bush, rut, sack,
        saddle, sandal, sandbag, sandcastle, scrap heap, seedling, shovel, skateboard, slab, sleigh, snowball,
        snowdrift, space heater, spade, speed bump, starfish, stepping stone, stone, stump, subwoofer, sundial, tarp,
        thistle, tide pool, toadstool, tombstone, toy box, traffic cone, trapdoor, treasure chest, tree stump, tricycle,
        trough, tulip, tumbleweed, tussock, tyre, vat, wastebasket, weed, wheel, wildflower, yoga mat
    """,
    Habit(-6, 38, 26): """
        airstream, ambulance, aviary, bandstand, barge, beach bar, beach hut, bike rack, boat ramp, boathouse, bobsled,
        bothy, breakwater, buggy, bulldozer, bunker, bus shelter, bus stop, cab, cabana, camper, campervan, canoe,
        caravan, carousel, carport, carriage, cart, catamaran, cave, chariot, checkpoint, chicken coop, climbing frame,
        coach, combine, convertible, coral reef, corral, coupe, crowd, cruiser, digger, dinghy, dock, dolmen,
        drawbridge, dugout, dune buggy, embankment, enclosure, escape pod, excavator, ferry, fighter jet, fire engine,
        flower stall, food cart, food truck, footbridge, forklift, freighter, frigate, fruit stand, galleon, garage,
        gazebo, goal, golf cart, gondola, greenhouse, guard post, guardrail, handcart, hangar, hatchback, hearse, hot
        spring, houseboat, hovercar, hovercraft, hut, ice rink, igloo, jeep, jetty, kayak, kiosk, lander, lean-to,
        levee, lifeboat, limousine, loading dock, locomotive, longship, market stall, mech, mine cart, minibus, minivan,
        monorail, moped, motorboat, motorhome, newsstand, outbuilding, outhouse, overpass, paddle steamer, paddock,
        parapet, parking lot, patio, pavilion, pedalo, pen gate, pergola, pickup, pier, playground, police car, pontoon,
        retaining wall, roundabout, rover, rowboat, sampan, schooner, sea wall, seaplane, shack, shed, shipping
        container, shipwreck, shrine, shuttle, skate ramp, skiff, slide, snowmobile, snowplough, spaceship, speedboat,
        stable, stage, stagecoach, steam engine, steamroller, stone wall, streetcar, submarine, subway entrance, suv,
        swing, swing set, tank, tanker, teepee, terrace, toll booth, tractor, tractor trailer, trailer, trampoline,
        trawler, tuk-tuk, tunnel, underpass, vehicle, wagon, water slide, weir, well, wigwam, woodshed, wreck, yacht,
        yurt
    """,
    Habit(14, 34, 44): """
        abbey, acacia, amphitheatre, antenna, apartment block, aqueduct, arch, arcology, aspen, bakery, bank, banyan,
        baobab, basilica, bastion, battlement, beacon, beech, belfry, bell tower, bookstore, brownstone, bungalow,
        butte, campanile, capitol, casino, cedar, chalet, chapel, cherry tree, chestnut, chimney, cinema, citadel, city
        hall, clock tower, colonnade, colossus, condo, conifer, cooling tower, courthouse, crag, crane, cypress, dam,
        deli, derrick, diner, dome, elm, eucalyptus, facade, factory, farmhouse, ferris wheel, fire station, flagpole,
        fort, gable, gantry, gas station, gatehouse, geyser, grain elevator, granary, grandstand, high-rise, hoodoo,
        hospital, hotel, iceberg, inn, jacaranda, keep, larch, launch pad, library, lodge, longhouse, magnolia,
        mangrove, manor, mansion, maple, mausoleum, megastructure, memorial, mesa tower, mill, minaret, monastery,
        monument, mosque, motel, museum, obelisk, observatory, office block, oil rig, opera house, pagoda, palace,
        parking garage, pharmacy, pinnacle, pizzeria, poplar, post office, power line, power station, pub, pylon,
        pyramid, radio mast, rampart, redwood, refinery, restaurant, rock face, rock formation, rocket, roller coaster,
        rooftop, rotunda, ruin, saguaro, saloon, satellite dish, sawmill, school, schoolhouse, sea stack, sequoia, silo,
        ski lift, smokestack, sphinx, spire, spruce, stadium, station, steeple, stronghold, stupa, supermarket,
        sycamore, synagogue, tavern, teahouse, telephone pole, tenement, theatre, tornado, tower block, town hall,
        townhouse, treehouse, turret, university, viaduct, villa, volcano, warehouse, watchtower, water tower, water
        wheel, watermill, wind turbine, yew, ziggurat
    """,
    Habit(2, 75, 20): """
        airstrip, aisle, alley, alleyway, archipelago, atoll, avenue, bay, bayou, bike lane, bluff, boardwalk,
        boulevard, brook, canal, canyon, car park, cascade, causeway, channel, chasm, city, clearing, coast, coastline,
        copse, cornfield, cove, crater, crevasse, crossing, crosswalk, deck, delta, driveway, dune, escarpment,
        esplanade, estuary, fairway, field, fjord, floodplain, flowerbed, foothill, footpath, freeway, garden, glacier,
        gorge, grassland, grove, gulf, gully, hamlet, harbour, headland, hedgerow, highway, hillside, horizon, ice floe,
        inlet, intersection, island, islet, junction, jungle, knoll, lagoon, lane, lava flow, lawn, loch, lookout,
        marina, marsh, meadow, mesa, moat, moor, motorway, mountain range, mountainside, mudflat, oasis, orchard,
        outcrop, pasture, pathway, pavement, peninsula, plateau, precipice, promenade, promontory, quarry, quay,
        railway, railway track, rapids, ravine, reef, reservoir, rice terrace, ridge, riverbank, riverbed, runway, sand
        dune, sandbank, sandbar, seafront, settlement, shore, shoreline, sidewalk, ski slope, skyline, slope, snowfield,
        strait, swamp, tarn, tennis court, thicket, town, track, tree line, treeline, tributary, valley, village,
        vineyard, walkway, waterfront, waterhole, wave, wetland, wharf, wheat field
    """,
    Habit(36, 24, 18): """
        airliner, airship, albatross, angelfish, asteroid, aurora, bat, bee, biplane, black hole, blimp, butterfly,
        buzzard, cable car, cloudbank, comet, condor, constellation, contrail, cormorant, crescent, crow, dirigible,
        dove, dragon, dragonfly, drone, eagle, eclipse, falcon, firefly, firework, flare, floating island, flying
        saucer, galaxy, gas giant, glider, gull, halo, hang glider, hawk, helicopter, hot air balloon, hummingbird,
        jellyfish, jet, kestrel, kingfisher, kite, lightning bolt, magpie, manta ray, meteor, meteor shower, milky way,
        moth, mothership, nebula, osprey, owl, parachute, paraglider, parrot, pegasus, phoenix, planet, plume,
        pterodactyl, quadcopter, rainbow, raven, robin, satellite, seagull, shooting star, sky lantern, space station,
        spacecraft, sparrow, star, starling, starship, storm, storm cloud, sunrise, sunset, supernova, swallow, tern,
        thundercloud, thunderstorm, toucan, ufo, vortex, vulture, warplane, wormhole, wyvern, zeppelin
    """,
    Habit(72, 50, 50): """
        air duct, canopy, ceiling lamp, ceiling light, ceiling panel, ceiling rose, crossbeam, cupola, disco ball,
        fluorescent light, girder, glass dome, glass roof, hanging lamp, light bulb, light fitting, light fixture, loft
        hatch, mirror ball, mobile, oculus, paper lantern, pendant light, rafter, roof beam, roof light, smoke detector,
        spotlight, sprinkler, stalactite, strip light, sunroof, track light, vault, vaulted ceiling
    """,
}
CREATURES = listed("""
    alien, alligator, android, anteater, antelope, armadillo, baboon, badger, beagle, bear, beaver, beetle, bison, boar,
    buffalo, bunny, calf, camel, caribou, centaur, chameleon, cheetah, chicken, chimp, chipmunk, clownfish, cobra,
    collie, corgi, cougar, coyote, crab, crocodile, cub, cyborg, dachshund, dalmatian, deer, demon, dinosaur, dolphin,
    duck, eel, elephant, elk, emu, fairy, fawn, ferret, fish, foal, fox, frog, gazelle, gecko, ghost, goat, goblin,
    golem, goose, gorilla, griffin, guinea pig, hamster, hare, hedgehog, hen, hippo, hound, hyena, ibex, iguana, jackal,
    jaguar, kangaroo, koala, koi, kraken, labrador, lamb, lemur, leopard, lion, lizard, lobster, lynx, mammoth, meerkat,
    mermaid, mole, monkey, monster, moose, octopus, ogre, orc, orca, ostrich, otter, ox, panda, panther, peacock,
    penguin, pheasant, pig, pigeon, polar bear, poodle, porcupine, puffin, pug, rabbit, raccoon, ram, rat, reindeer,
    retriever, rhino, robot, rooster, salmon, scorpion, sea lion, seahorse, seal, serpent, shark, sheep, sloth, snail,
    snake, spider, squid, squirrel, stallion, stingray, tabby, terrier, tiger, toad, tortoise, troll, trout, turkey,
    turtle, unicorn, vampire, walrus, warthog, weasel, werewolf, whale, wildebeest, wolf, yak, yeti, zebra, zombie
""")
# These have the category `person`.
PEOPLE = listed("""
    acrobat, actor, adult, alchemist, angler, archer, artist, astronaut, athlete, attendant, baby, baker, barber, bard,
    barista, bartender, biker, blacksmith, bouncer, boy, bride, builder, businessman, busker, butcher, bystander,
    captain, carpenter, cashier, chef, clerk, clown, commuter, conductor, cook, cop, couple, courier, cowboy, customer,
    cyclist, dad, dancer, dentist, detective, diver, dj, doctor, doorman, driver, drummer, dude, dwarf, elf, emperor,
    employee, engineer, explorer, farmer, father, female, figure, firefighter, fisherman, friend, gardener, gentleman,
    girl, gladiator, grandmother, groom, guard, guest, guide, guitarist, guy, hairdresser, hermit, hiker, host, hunter,
    jester, jogger, judge, juggler, kid, king, knight, lady, librarian, lifeguard, little girl, lumberjack, magician,
    maid, male, mechanic, merchant, miner, mom, monk, mother, musician, ninja, nun, nurse, officer, old man, onlooker,
    painter, passenger, passer-by, patient, patron, photographer, pianist, pilgrim, pilot, pirate, police officer,
    porter, potter, priest, princess, professor, queen, ranger, receptionist, referee, reporter, rider, runner, sailor,
    samurai, scientist, security guard, shepherd, sheriff, shopkeeper, shopper, singer, skater, skier, soldier,
    sorceress, spectator, stranger, street performer, student, surfer, surgeon, swimmer, tailor, teacher, technician,
    teenager, toddler, tourist, traveller, vendor, viking, violinist, visitor, waiter, waitress, wanderer, warrior,
    witch, wizard, worker, young woman, youngster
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
    french doors, blinds, drapes, steps, ruins, woods, railings, shelves, undergrowth, shrubbery, vegetation, hay,
    wheat, heather, bracken, scrap, rubbish, garbage, gear, hardware, glassware, cutlery, cookware, jewellery, fruit,
    food, candy, stationery, paperwork, decking, netting, piping, wiring, ductwork, storage, parking, construction,
    roadworks, livestock, wildlife, fire, tracks, crops, goods, groceries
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
_WORDS = tuple(noun.split()[-1] for noun in OTHER_NOUNS)


def coinage(rng: random.Random) -> str:
    """A word that the text encoder has never seen, as many real names are."""
    return rng.choice(_WORDS)[: rng.randint(3, 5)] + rng.choice(_WORDS)[-rng.randint(3, 5) :]
