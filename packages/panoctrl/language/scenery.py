"""What a prompt says besides its objects: the place, the light, the style, and filler. None of it gets a box."""

# ruff: noqa: E501

from panoctrl.language.markup import lines
from panoctrl.language.vocabulary import listed

PLACES = listed("""
    room, room, living room, living room, bedroom, bedroom, kitchen, office, bathroom, dining room, lounge, studio,
    hall, hallway, corridor, apartment, flat, loft, library, classroom, attic, basement, cellar, hotel room, hotel
    suite, lobby, gallery, workshop, study, den, nursery, space, interior, scene, landscape, warehouse, waiting room,
    playroom, garage, home office, guest room, sitting room, drawing room, meeting room, conference room, control room,
    engine room, server room, locker room, music room, tea room, dressing room, great hall, lecture hall, concert hall,
    banquet hall, foyer, atrium, penthouse, chamber, vault, bunker, laboratory, lab, clinic, hospital, gym, dojo, spa,
    sauna, theatre, cinema, museum, restaurant, diner, cafe, coffee shop, bistro, bar, tavern, inn, saloon, nightclub,
    bookshop, boutique, supermarket, shop, store, mall, pharmacy, factory, mine, prison cell, dungeon, tomb, cave,
    cavern, grotto, tunnel, cabin, log cabin, cottage, chalet, house, home, farmhouse, villa, mansion, palace, castle,
    temple, church, mosque, monastery, barn, stable, hut, tent, treehouse, lighthouse, greenhouse, spaceship, space
    station, cockpit, ship's deck, train carriage, train station, airport, stadium, arena, park, garden, zen garden,
    courtyard, square, town square, plaza, piazza, market, bazaar, street, city street, avenue, lane, crossroads,
    intersection, parking lot, rooftop, terrace, balcony, patio, veranda, yard, farm, ranch, village, town, city,
    cityscape, suburb, neighbourhood, harbour, port, dockyard, pier, beach, cove, bay, coast, shore, seashore, island,
    lagoon, reef, seabed, ocean, lake, lakeshore, riverbank, swamp, wetland, forest, pine forest, rainforest, jungle,
    woodland, woods, glade, clearing, grove, meadow, field, prairie, steppe, plain, tundra, glacier, desert, oasis,
    canyon, valley, mountain pass, mountaintop, summit, hilltop, hillside, plateau, crater, wasteland, battlefield,
    cemetery, graveyard, ruin, camp, campground, fairground, amusement park, zoo, ski resort, golf course, vineyard,
    countryside, wilderness, world, planet, moon base, outpost, kingdom, realm, dreamscape, environment, setting,
    workspace, hideout, lair, retreat, sanctuary, nook, corner, area, scrapyard, schoolyard, campus, trail, road,
    promenade, canal, bathhouse, apothecary, brewery, casino, courtroom, throne room, war room, reading room, living
    area, family room, sunroom, conservatory, parlour, salon, pantry, scullery, laundry room, utility room, mudroom,
    dorm room, dormitory, barracks, cell, ward, surgery, operating theatre, showroom, storeroom, stockroom, boardroom,
    break room, cafeteria, canteen, food court, bakery, butcher's shop, barbershop, florist, arcade, bowling alley,
    ballroom, auditorium, recording studio, yoga studio, art studio, darkroom, observatory, planetarium, aquarium,
    archive, crypt, catacomb, chapel, cathedral, cloister, shrine, fortress, keep, tower, forge, mill, foundry,
    shipyard, hangar, depot, power plant, sewer, subway station, platform, terminal, alley, back alley, boulevard,
    highway, bridge, boardwalk, marina, waterfront, fishing village, ghost town, metropolis, megacity, slum, downtown,
    backyard, orchard, pasture, paddock, farmyard, rice paddy, bamboo forest, birch wood, marsh, bog, moor, heath,
    savanna, badlands, salt flat, dune sea, fjord, gorge, ravine, clifftop, ridge, highlands, ice field, ice cave, lava
    field, coral reef, kelp forest, tide flat, atoll, river delta, hot spring, campsite, base camp, colony, starship
    bridge, cargo bay, submarine, airship, galley, caravan, camper van, yurt, igloo, lodge, bungalow, townhouse, beach
    house, hostel, motel room, resort, playground, skate park, racetrack, construction site, junkyard, night market,
    carnival, festival, wedding venue, labyrinth, void, vista, panorama
""")
MOODS = listed("""
    cozy, cosy, quiet, bright, sunny, dim, small, spacious, modern, minimalist, rustic, empty, old, tidy, messy, warm,
    peaceful, futuristic, snowy, foggy, abandoned, elegant, sunlit, dark, plain, calm, busy, crowded, vast, cramped,
    airy, luxurious, shabby, haunted, enchanted, magical, alien, ancient, medieval, tropical, alpine, coastal, urban,
    rural, industrial, scandinavian, japanese, mediterranean, parisian, bohemian, steampunk, sci-fi, post-apocalyptic,
    fantasy, underwater, moonlit, candlelit, neon-lit, dimly lit, rainy, misty, stormy, autumn, winter, overgrown,
    flooded, serene, gloomy, cheerful, beautiful, stunning, open-plan, high-tech, wood-panelled, 1920s, victorian,
    traditional, lush, grandmother's, alchemist's, kid's, painter's, captain's, hunter's, mountain, forest, seaside,
    city, country, lakeside, white, blue, green, red, stone, wooden, marble, huge, tiny, narrow, royal, secret,
    deserted, volcanic, windswept, hushed, sleepy, bustling, lively, lonely, desolate, barren, bleak, eerie, creepy,
    spooky, ominous, mysterious, dreamy, surreal, whimsical, ethereal, idyllic, picturesque, charming, quaint, homely,
    snug, inviting, sleek, sterile, clinical, spartan, opulent, lavish, grand, palatial, humble, run-down, derelict,
    ruined, crumbling, forgotten, dusty, smoky, hazy, humid, frozen, icy, frosty, wintry, snowbound, sun-drenched,
    sun-baked, rain-soaked, neon-soaked, mist-shrouded, star-lit, firelit, lamplit, shadowy, well-lit, colourful,
    vibrant, pastel, monochrome, cluttered, sparse, wide open, endless, sprawling, remote, secluded, hidden,
    underground, floating, sunken, arctic, martian, lunar, orbital, cyberpunk, solarpunk, dystopian, gothic, baroque,
    art deco, brutalist, mid-century, retro, vintage, contemporary, 1950s, 80s, colonial, tuscan, moroccan, nordic,
    english, french, greek, roman, egyptian, mayan, chinese, american, wild west, suburban, elven, dwarven, viking,
    pirate, wizard's, witch's, teenager's, student, family, luxury, low poly, cartoon, photoreal, miniature, two-storey,
    one-bedroom, spring, summer, night-time, moody, typical, ordinary, nice, lovely, large, big, little
""")
CIRCUMSTANCES = lines("""
    at (night|dawn|sunset|dusk|noon|sunrise|twilight|midnight|golden hour|blue hour|first light|closing time|christmas)
    in (winter|summer|autumn|the fall|the morning|the evening|the afternoon|the rain|the fog|the snow|soft light|bloom|ruins)
    (on|during) a (rainy|sunny|cloudy|cold|hot|stormy|lazy|crisp|clear) (day|night|morning|afternoon|evening|sunday)
    with (white|grey|bare|pale|brick|blue|stone|panelled|peeling|concrete|tall|cream) walls(|| and (wooden|tiled|dark) floors)
    with (a (wooden|tiled|stone|parquet|polished|dirt|checkered) floor|(high|low|vaulted) ceilings|hardwood floors|{colour} wallpaper)
    with ((soft|warm|dim|natural|moody|cold) (light|lighting)|a (relaxed|gloomy|festive|rustic) (mood|feel|vibe)|lots of (light|space|character)|{colour} (accents|tones|decor)|long shadows)
    in (paris|tokyo|new york|iceland|italy|kyoto|morocco|the alps|norway|london|venice|provence|são paulo|the sahara|the mountains|the woods|the countryside|the city|the clouds|the future|the 1980s|outer space)
    (under|beneath) (a (starry|grey|clear|stormy|blue|pink|cloudless) sky|heavy snow|moonlight|overcast skies)
    (bathed in|filled with|lit by|full of|shrouded in|glowing with|drenched in) (sunlight|moonlight|mist|warm light|smoke|fog|candlelight|colour|shadow|neon)
    with (|{adjective} |{adjective} ){material} (walls|floors|beams|panelling|paving|arches|surfaces|trim)
    ((lit|illuminated) by (candles|lamps|the moon|firelight|lanterns|neon)|(above|below|among|beyond) the (clouds|waves|stars|trees)|by the (sea|water|coast))
    (after (the rain|a storm|dark|a party|hours)|before dawn|on mars|on another planet|by night|from the 1960s|of the future|seen from inside)
    (of|in|inside|on) {a_place}
    with (exposed|weathered|whitewashed|polished|rough|raw|reclaimed|cracked|faded|peeling) (brick|beams|concrete|plaster|stonework|timber|paint|floorboards|pipework|tiles)(|| and {material} (trim|flooring|accents|details))
    with ({material}|{colour}|{adjective}) (flooring|tiles|carpeting|wallpaper|ceilings|woodwork|cladding|paintwork|decor|furnishings|textures|finishes)
    (reclaimed|overtaken|swallowed|covered|blanketed|battered|warmed|washed|softened|ravaged|touched) by (nature|the jungle|snow|fog|time|the sun|the storm|rain|war|moss|frost)
    at (3am|6 pm|two in the morning|half past five|low tide|high noon|rush hour|daybreak|nightfall|sundown|the end of the day|the height of summer|the edge of the world)
    in (early|late|deep|mid-)( |)(spring|summer|autumn|winter|october|june|afternoon|evening)
    (under|beneath|below) (a|the) ({colour}|{mood}|bruised|leaden|burning|brooding|night|midday|open) (sky|light|haze)
    in (shades|tones|hues) of {colour}(| and {colour})
    (just|shortly|long|moments) (after|before) (sunrise|sunset|the rain|closing|the battle|a snowfall|midnight)
    (as|while|when) (the sun (sets|rises|goes down)|night falls|snow falls|the fog lifts|the tide comes in|a storm rolls in|the day begins)
    (somewhere in|in the heart of|on the outskirts of|high above|deep beneath|far from) (europe|the city|the desert|the jungle|the sea|scotland|berlin|mexico|patagonia|civilisation)
    (that|which) (feels|looks|seems) ({mood}|like home|lived in|frozen in time)
    (circa|in|from|set in the year) (1890|1925|1969|2077|3000)
    ({of} {what}|{did} {of} {what}|(that|which) {predicate}|where {who} {predicate})
    ((on floor|in sector|at number|on level|on deck|in zone) (two|three|five|2|3|4|7)|(built|meant|big enough) to (sleep|seat|hold) (two|four|six|8)|at (two|three|four|six|5|7)( pm| am|)|of {span} ago)
""")
# What comes before the place.
FRAMES = lines("""
    (in|inside|within|deep in|here in|somewhere in|in the middle of|at the heart of|at the edge of)
    (i'm|i am|you are|you're|we are|we're|we stand|i stand|you find yourself|i wake up|standing|sitting|i'm standing|you are sitting|walking) (in|inside|in the middle of|on|at)
    (a |a |)(panorama|360 view|360° panorama|360-degree photo|panoramic shot|view|wide shot|hdri|skybox|vr scene|equirectangular image|aerial view|spherical photo) of
    (a |a |)(|beautiful |detailed |moody |realistic |vintage )(photo|photograph|picture|painting|watercolor painting|watercolour|digital painting|sketch|drawing|render|3d render|illustration|cartoon|print|still|diorama) of
    (an |)(oil painting|image|ink drawing|anime background|impressionist painting|illustration|etching) of
    (this is|it's|welcome to|here is|the scene is|the setting is|scene:|setting:|the interior of|interior of|the view from|step into|you enter)
    (|please |can you |could you )(generate|create|make|draw|paint|render|show me|imagine|design|build)
    (i want|i need|i'd like|let's have|how about|think of)
    (you have (entered|reached|arrived at)|you step into|we walk into|i walked into|you open your eyes in|you wake in|picture|picture yourself in|imagine standing in|put me in|take me to|place the camera in|the camera is in|from the (middle|centre) of|looking around|looking out over)
    (|a )(360|360°|vr|full|seamless|immersive|wide-angle|first-person|eye-level|night|drone) (panorama|view|shot|render|environment|scene|capture|photosphere) (of|inside|in|from)
    (concept art|pixel art|a matte painting|a movie still|a game level|a background|a woodblock print|a pastel drawing|a gouache|a screenshot|an old postcard|a dream) (of|of|showing|set in)
    (dawn|dusk|night|morning|sunset|midnight|autumn|winter|spring|christmas|a rainy day|golden hour|a quiet evening) (in|at|over|on|inside)
    (i'm (after|looking for|designing|picturing|thinking of)|could i (get|have)|give me|let's (do|make|try)|it should be|we're building|help me visualise)
""")
# What joins the place to things in it, and what joins it to a whole sentence.
HOLDS = lines("""
    with
    with
    with
    (featuring|containing|including|that has|that contains|which has|complete with|decorated with|filled with|having)
    (has|contains|features|includes|is home to|comes with|with just|with only|with nothing but|and)
    {transitive_ed} (by|with)
    ({transitive_ing}|{transitive_s}|that {transitive_s})
    (furnished|equipped|fitted|outfitted|stocked|dotted|lined|crowded|packed|scattered|strewn|set|cluttered) (with|with|only with)
    (which|that) (holds|houses|features|needs|should have|boasts|offers|has room for)
    (showing|holding|housing|boasting|dominated by|centred on|built around|inhabited by|occupied by|empty except for|bare but for|consisting of|plus)
    (w/|with {a_notion} of|that {does}|where {who} ({does}|{did})|whose {notion} is|{did} {of}|{doing})
    (where (there is|there are|you find|i keep|we have|someone has left)|in which (there is|stands|you can see)|and in it|and inside it)
""")
STYLES = lines("""
    (photorealistic|realistic|cinematic|highly detailed|4k|8k|hdr|ultra sharp|high quality|3d render|masterpiece|hyperrealistic|intricate details|sharp focus|best quality|award winning|high resolution|ultra detailed)
    ((soft|warm|natural|dramatic|evening|studio|morning|ambient|diffuse|rim|cold|harsh|dappled|cinematic) (lighting|light)|golden hour|wide angle|360 panorama|equirectangular|god rays|lens flare|bokeh|depth of field|long exposure|film grain|ray tracing)
    (anime|watercolor|scandinavian|industrial|cartoon|art deco|low poly|oil painting|ghibli|pixar|comic book|ukiyo-e|noir|baroque|vaporwave|claymation|art nouveau|bauhaus|cyberpunk|fantasy)( style| style| look| aesthetic|)
    (unreal engine(| 5)|octane render|trending on artstation|concept art|digital art|pencil sketch|charcoal drawing|line art|cel shaded|architectural photography|interior design magazine|national geographic|dslr|polaroid|f/2.8|24mm lens|--ar 2:1|--v 6|iso 100)
    ((in the style of|by|inspired by|painted by|à la) (monet|rembrandt|hokusai|wes anderson|edward hopper|moebius|turner|studio ghibli|a child|an old master)|shot on (film|a phone|a canon eos|portra 400|a leica))
    ((muted|vivid|pastel|warm|cool|earthy|rich|{colour}|{colour} and {colour}) (colours|colors|tones|palette)|black and white|sepia|monochrome|high contrast)
    ({mood}|{mood} and {mood}|very {mood}|{mood} (atmosphere|mood|vibe|feel|ambience)|it feels {mood}|the (place|room|air|mood|scene) is {mood})
    (night|daytime|sunset|dusk|dawn|midday|late afternoon|early morning|springtime|clear sky|blue sky|cloudy sky|starry night|light rain|heavy fog|snowing|gentle breeze|wet ground|falling snow|drifting mist|reflections)
    (sunlight|moonlight|light|mist|fog|dust|smoke|rain|snow|steam|music|silence|the smell of coffee|a breeze|the wind) (fills the (air|room|space)|drifts (by|through the air)|pours in|streams in|hangs in the air|falls softly|is everywhere|settles over everything|filtering through)
    (it is|it's) (raining|snowing|late|getting dark|a beautiful day|cold outside|nearly midnight|five o'clock|30 degrees outside|quiet)
    (the (walls are|floor is|ceiling is|sky is|ground is|light is) {colour}|{colour} walls|{material} (floor|floors|walls|ceiling))
    (everything (looks|feels) (just |)right|the (mood|light|timing) is right|right now|all right|that's right|get the colours right)
    ((nothing|nobody|no one) (is |)left|everyone has left|the guests left early|left untouched|left as it was|i just got back|above all keep it {mood})
    (please|thanks|thank you|keep it simple|nothing else|nothing in (it|there|here)|that is all|no people|no text|no watermark|back in the old days|make it {mood}|for my game|if possible|you know|ok|hi|lol|something like that|look around|take your time)
    (volumetric|soft|thick|rolling|low|golden|morning|atmospheric) (fog|mist|haze|light|rays|glow|clouds|shadows)
    ((shafts|beams|rays|pools|patches) of (sunlight|light|moonlight)|dust motes(| in the air)|sparks flying|leaves falling|rain on the glass|wet reflections|lens distortion|motion blur|heat shimmer|gentle (surf|waves|rain)|crisp air|long shadows)
    (35mm|50mm|85mm|16mm|medium format|analog|vintage|editorial|real estate|travel|documentary|night|drone|hdr|raw) (photo|photograph|photography|film|shot|lens)
    (storybook|children's book|fantasy|sci-fi|isometric|flat|vector|ink|gouache|pastel|matte|voxel|pixel|retro|manga) (illustration|art|painting|style|render|drawing)
    (blade runner|star wars|minecraft|zelda|skyrim|disney|lord of the rings|wild west|80s|film noir|cottagecore|hygge|japandi|lo-fi|dark academia) (vibes|vibe|style|aesthetic|inspired|feel)
    (kodak (portra|gold|ektar)|fujifilm|cinestill 800t|hasselblad|v-ray|blender|cycles|redshift|ue5|16k|uhd|pbr|global illumination|seamless|tileable|no seams|2:1|vr ready|skybox|eye level|tilt-shift)
    (overcast|moody|foggy|hazy|gloomy|dreamlike|eerie|epic|serene|ominous|nostalgic|whimsical|atmospheric|dramatic|tranquil|melancholy|cheerful|sterile|gritty|painterly|stylised)
    ({colour}|{mood}|emergency|neon|candle|fluorescent|tungsten|practical|low-key|overhead|back) (lighting|lighting|light|glow)
    ({adjective}|{material}|{colour}) (floor|flooring|floorboards|walls|ceiling|tiles|textures|surfaces|details|accents|decor|ground)
    (the (air|sky|light|water|ground|floor|night|day|weather|wind|whole place)|everything|it all) (is|looks|feels|seems|has turned) ({mood}|{colour}|still|cold|warm|heavy|wet|clear)
    the (air|place|room|night) (smells of|hums with|is thick with|is full of|echoes with) (smoke|salt|rain|pine|incense|music|voices|dust|magic|possibility)
    ((sun|moon|lamp|fire|day)light|light|shadow|fog|mist|rain|snow|steam) ({verbs}|{verbing}) (across|over|through|on|along|into) the (floor|ground|room|air|walls|scene|landscape|ceiling)
""")
