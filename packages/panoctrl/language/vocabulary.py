"""Words for describing any thing, and for what it does."""


def listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(entry.split()) for entry in text.split(","))


COLOURS = listed("""
    red, green, blue, yellow, purple, orange, white, black, grey, gray, brown, pink, golden, silver, beige, teal, navy,
    crimson, turquoise, cream, ivory, olive, emerald, amber, scarlet, charcoal, burgundy, lilac, cyan, ochre, dark
    green, pale blue, light grey, bright red, deep blue, off-white, black and white, red and white, rust-coloured,
    jet-black, maroon, tan, khaki, indigo, violet, magenta, coral, mint, sage, peach, lavender, bronze, gold, azure,
    cobalt, vermilion, saffron, terracotta, taupe, plum, ruby, sapphire, lime, dark brown, light blue, light brown, dark
    grey, dark red, pale pink, bright yellow, sky-blue, forest green, blood-red, snow-white, blue and white, green and
    yellow, reddish, greenish, whitish, multicoloured, light colored, dark colored
""")
MATERIALS = listed("""
    wooden, metal, glass, leather, velvet, stone, marble, oak, pine, walnut, mahogany, teak, bamboo, rattan, brass,
    copper, steel, iron, chrome, plastic, ceramic, porcelain, concrete, brick, linen, wool, silk, granite, crystal,
    paper, cast-iron, stainless steel, wrought iron, clay, canvas, cardboard, timber, sandstone, jade, neon, suede,
    plywood, wood, wicker, cedar, birch, ebony, maple, driftwood, slate, limestone, basalt, obsidian, quartz, adobe,
    stucco, plaster, cement, tile, tin, aluminium, bronze, pewter, enamel, acrylic, vinyl, rubber, fabric, cloth,
    cotton, tweed, denim, fur, felt, lace, straw, thatch, rope, wire, mesh, chain-link, ice, bone, log, cobblestone,
    gravel, dirt, reclaimed wood, dark wood, red brick, frosted glass, corrugated iron, carbon fibre
""")
QUALITIES = listed("""
    small, large, big, tiny, huge, tall, low, long, wide, narrow, round, square, old, new, antique, modern, vintage,
    rustic, elegant, simple, plain, comfy, soft, heavy, shiny, dusty, broken, striped, open, closed, lovely, dark, pale,
    bright, massive, giant, towering, little, slender, ancient, ruined, rusty, weathered, worn, battered, sleek, ornate,
    carved, painted, polished, glowing, flickering, roaring, crackling, burning, sleeping, smiling, floating, winding,
    snowy, snow-capped, mossy, moss-covered, frozen, distant, lonely, cosy, plush, fluffy, gnarled, blooming, leafy,
    lush, rocky, steep, calm, sparkling, crumbling, abandoned, futuristic, holographic, medieval, gothic, baroque,
    persian, japanese, french, moroccan, victorian, mid-century, art deco, retro, l-shaped, built-in, wall-mounted,
    freestanding, floor-to-ceiling, hand-made, two-storey, three-seater, four-legged, 55-inch, king-size, full-length,
    arched, curved, framed, abstract, folding, sliding, spiral, hanging, parked, overturned, empty, cluttered,
    colourful, very old, really big, half-open, well-worn, brightly lit, enormous, majestic, quaint, grand, stained
    glass, electric, short, thin, thick, skinny, fat, flat, deep, shallow, oval, rectangular, circular, triangular,
    pointed, domed, crooked, twisted, leaning, tilted, sagging, fallen, toppled, sunken, buried, half-buried, crashed,
    wrecked, derelict, dilapidated, decaying, shattered, cracked, chipped, dented, scratched, scarred, faded, tattered,
    torn, threadbare, stained, dirty, grimy, muddy, clean, spotless, pristine, gleaming, glossy, matte, transparent,
    clear, tinted, mirrored, gilded, jewelled, embroidered, quilted, tufted, upholstered, padded, woven, knitted,
    patterned, floral, checkered, plaid, spotted, tiled, thatched, whitewashed, lacquered, varnished, rough, smooth,
    jagged, craggy, rugged, sheer, rolling, sandy, grassy, wooded, dense, sparse, bare, dead, withered, flowering,
    overgrown, ivy-covered, vine-draped, sun-bleached, sunlit, moonlit, candlelit, backlit, illuminated, luminous,
    bioluminescent, blinking, blazing, smouldering, smoking, steaming, bubbling, rushing, cascading, thundering,
    babbling, meandering, shimmering, glittering, swaying, spinning, rotating, hovering, looming, sprawling, soaring,
    grazing, resting, waiting, seated, standing, raised, elevated, suspended, recessed, mounted, attached, locked,
    boarded-up, unmade, overstuffed, overflowing, well-stocked, crowded, busy, quiet, lone, solitary, mysterious,
    strange, weird, odd, funny, ugly, pretty, beautiful, gorgeous, cute, nice, fancy, cheap, expensive, luxurious,
    lavish, humble, modest, imposing, colossal, gigantic, monumental, vast, oversized, miniature, compact, portable,
    sturdy, delicate, fragile, rickety, wobbly, creaky, decorative, ornamental, traditional, classic, contemporary,
    minimalist, industrial, nordic, chinese, roman, greek, egyptian, italian, turkish, tropical, alpine, arctic, alien,
    magical, enchanted, haunted, cursed, sacred, royal, military, mechanical, digital, automatic, wireless, young,
    elderly, bald, bearded, blonde, hooded, masked, armoured, friendly, fierce, wild, hungry, happy, sad, main, nearest,
    closest, biggest, smallest, tallest, larger, smaller, taller, double, upright, vertical, horizontal, upper, lower,
    outdoor, indoor, makeshift, old-fashioned, odd-looking, medium sized, fairly large, rather small, slightly open,
    very tall, three-tiered, two-door, six-foot, five-pointed, 32 inch, 1950s, 19th-century, high-backed, low-slung,
    claw-foot, glass-topped, flat screen, heart-shaped
""")
# Parts and contents, which describe a thing and are not things themselves.
PARTS = listed("""
    legs, handles, knobs, buttons, drawers, doors, cushions, pillows, arms, wheels, hinges, rivets, nails, tassels,
    stripes, spots, carvings, panels, shutters, windows, sails, wings, leaves, branches, blossoms, edges, corners, feet,
    keys, shelves, sheets, curtains, tiles, lights, markings, scratches, fittings, accents, details, towers, eyes,
    seams, studs, bolts, buckles, straps, armrests, slats, spokes, tyres, headlights, bumpers, fins, masts, flags,
    ropes, chains, pipes, wires, dials, switches, screens, letters, numbers, words, symbols, patterns, dots, lines,
    squares, flowers, petals, roots, thorns, berries, needles, feathers, horns, antlers, claws, scales, ears, teeth,
    columns, arches, balconies, turrets, steps, floors, storeys, walls, bricks, shingles, panes, bars, rails, sides,
    ends, tiers, layers, holes, cracks, stains, covers, linens, trimmings, engravings, inlays, bulbs, blades, burners,
    taps
""")
PART = listed("""
    frame, top, lid, roof, base, handle, shade, seat, back, headboard, finish, pattern, cover, screen, door, trim, rim,
    border, canopy, mantel, quilt, spire, hull, trunk, tail, face, surface, front, dent, label, collar, chimney, glow,
    awning, balcony, porch, facade, dome, steeple, gable, window, ledge, rail, knob, latch, lock, hinge, drawer, shelf,
    cushion, throw, blanket, tablecloth, bedspread, fringe, ribbon, bow, stripe, logo, sticker, design, motif, emblem,
    crack, stain, hole, patch, bulb, cord, stem, tip, edge, bottom, body, hood, bonnet, windscreen, sail, mast, flag,
    saddle, mane, beak, coat, leash, texture, sheen, patina, outline, interior, exterior
""")
STUFF = listed("""
    moss, dust, snow, ivy, rust, frost, paint, sand, mud, vines, cobwebs, leaves, flowers, books, papers, stickers,
    fruit, water, clutter, dishes, tools, toys, blankets, ornaments, graffiti, barnacles, gold, lace, jewels, bottles,
    food, grass, weeds, lichen, algae, blossom, petals, feathers, ash, soot, grime, ice, icicles, dew, rain, sunlight,
    shadow, smoke, steam, wine, soup, bread, vegetables, sweets, pastries, clothes, linen, pillows, cushions, magazines,
    maps, scrolls, boxes, jars, candles, lights, ribbons, posters, photos, runes, writing, carvings, trinkets,
    souvenirs, junk, supplies, goods, coins, shells, stones, logs, hay, plants, fish, people
""")
# What a person has on, or in hand, is part of that person.
CLOTHES = listed("""
    shirt, t-shirt, blouse, sweater, jumper, hoodie, cardigan, jacket, coat, raincoat, vest, waistcoat, suit, uniform,
    dress, gown, skirt, robe, cloak, cape, kimono, apron, scarf, tie, hat, cap, baseball cap, beanie, helmet, crown,
    headscarf, mask, backpack, necklace, watch, belt, top, tank top, outfit, costume, wetsuit, lanyard
""")
PAIRED_CLOTHES = listed("""
    glasses, sunglasses, jeans, shorts, trousers, pants, leggings, overalls, boots, shoes, sneakers, sandals, heels,
    gloves, headphones, earrings, pyjamas, armour, clothes
""")
HELD = listed("""
    bag, handbag, purse, shopping bag, backpack, briefcase, suitcase, basket, box, parcel, umbrella, cane, stick, staff,
    wand, sword, spear, shield, bow, rifle, torch, lantern, candle, camera, phone, cell phone, tablet, laptop, book,
    newspaper, map, clipboard, menu, sign, flag, balloon, bouquet, flower, cup, coffee, drink, bottle, glass, tray,
    plate, sandwich, ice cream, guitar, violin, microphone, ball, racket, surfboard, skateboard, fishing rod, rope,
    broom, shovel, hammer, bucket, jacket, hat, towel, toy, leash, cigarette, piece of paper
""")

# A verb's forms are made by rule, so each is regular but for a doubled last letter, which is given after a slash.
INTRANSITIVE = """
    stand stand sit/t sit/t lie hang rest wait appear loom rise tower stretch run/n flow glow burn shine float hover
    drift lean perch sprawl sleep curl gleam glitter sparkle flicker crackle hum/m tick sway grow bloom spread wind roll
    crash tumble cascade soar fly circle swim/m wander walk play graze idle open lead climb extend nestle lurk beckon
    blaze steam bubble spin/n swing dangle creak pass sail bob/b emerge jut/t fade shimmer crouch kneel pose linger
    set/t stand sit/t lie hang sweep curve arch twist snake meander trickle rush pour spill plunge drop/p fall sink
    slope dip/p swell ripple lap/p churn foam smoulder smoke flare flash blink pulse twinkle glint glisten glimmer beam
    buzz whir/r rattle rumble roar whistle chime ring sing flutter flap/p billow wave rustle nod/d droop sag/g slump
    tilt teeter balance crumble rust decay peek poke protrude project thrust reach unfold unfurl open recede vanish
    disappear continue begin/n end remain stay live dwell shelter huddle cluster gather squat/t lounge recline doze
    nap/p bask feed drink eat work read chat/t talk laugh smile dance stroll march prowl creep crawl trot/t gallop leap
    hop/p glide swoop dive orbit cruise travel move come arrive
"""
TRANSITIVE = """
    watch touch overlook shade hide guard block frame flank support light warm fill cover surround dominate occupy adorn
    grace anchor define reflect reveal echo follow approach pass study inspect clean fix paint use need want love keep
    protect contain house present feature accommodate welcome attract fit/t enclose border hug/g cross circle enliven
    mark showcase gather collect enjoy favour attend embrace receive carve line span/n command crown top/p edge skirt
    fringe screen shelter shadow dwarf illuminate brighten soften complete balance complement match mirror divide
    split/t connect join greet meet visit explore admire examine ignore chase circle haunt inhabit claim reclaim
    decorate furnish host offer display boast conceal obscure crowd clutter pierce punctuate dot/t bathe wash polish
    repair arrange install order choose notice remember
"""
