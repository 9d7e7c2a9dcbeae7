"""What a prompt says besides its objects: the place, the light, the style, and filler. None of it gets a box."""

# ruff: noqa: E501

from panoctrl.language.phrasebook import lines
from panoctrl.language.vocabulary import listed

PLACES = listed("""
    room, room, living room, living room, bedroom, bedroom, kitchen, office, bathroom, dining room, lounge, studio, hall,
    hallway, corridor, apartment, flat, loft, library, classroom, attic, basement, cellar, hotel room, hotel suite, lobby,
    gallery, workshop, study, den, nursery, space, interior, scene, landscape, warehouse, waiting room, playroom, garage,
    home office, guest room, sitting room, drawing room, meeting room, conference room, control room, engine room,
    server room, locker room, music room, tea room, dressing room, great hall, lecture hall, concert hall, banquet hall,
    foyer, atrium, penthouse, chamber, vault, bunker, laboratory, lab, clinic, hospital, gym, dojo, spa, sauna, theatre,
    cinema, museum, restaurant, diner, cafe, coffee shop, bistro, bar, tavern, inn, saloon, nightclub, bookshop, boutique,
    supermarket, shop, store, mall, pharmacy, factory, mine, prison cell, dungeon, tomb, cave, cavern, grotto, tunnel,
    cabin, log cabin, cottage, chalet, house, home, farmhouse, villa, mansion, palace, castle, temple, church, mosque,
    monastery, barn, stable, hut, tent, treehouse, lighthouse, greenhouse, spaceship, space station, cockpit, ship's deck,
    train carriage, train station, airport, stadium, arena, park, garden, zen garden, courtyard, square, town square,
    plaza, piazza, market, bazaar, street, city street, avenue, lane, crossroads, intersection, parking lot, rooftop,
    terrace, balcony, patio, veranda, yard, farm, ranch, village, town, city, cityscape, suburb, neighbourhood, harbour,
    port, dockyard, pier, beach, cove, bay, coast, shore, seashore, island, lagoon, reef, seabed, ocean, lake, lakeshore,
    riverbank, swamp, wetland, forest, pine forest, rainforest, jungle, woodland, woods, glade, clearing, grove, meadow,
    field, prairie, steppe, plain, tundra, glacier, desert, oasis, canyon, valley, mountain pass, mountaintop, summit,
    hilltop, hillside, plateau, crater, wasteland, battlefield, cemetery, graveyard, ruin, camp, campground, fairground,
    amusement park, zoo, ski resort, golf course, vineyard, countryside, wilderness, world, planet, moon base, outpost,
    kingdom, realm, dreamscape, environment, setting, workspace, hideout, lair, retreat, sanctuary, nook, corner, area,
    scrapyard, schoolyard, campus, trail, road, promenade, canal, bathhouse, apothecary, brewery, casino, courtroom
""")
MOODS = listed("""
    cozy, cosy, quiet, bright, sunny, dim, small, spacious, modern, minimalist, rustic, empty, old, tidy, messy, warm,
    peaceful, futuristic, snowy, foggy, abandoned, elegant, sunlit, dark, plain, calm, busy, crowded, vast, cramped, airy,
    luxurious, shabby, haunted, enchanted, magical, alien, ancient, medieval, tropical, alpine, coastal, urban, rural,
    industrial, scandinavian, japanese, mediterranean, parisian, bohemian, steampunk, sci-fi, post-apocalyptic, fantasy,
    underwater, moonlit, candlelit, neon-lit, dimly lit, rainy, misty, stormy, autumn, winter, overgrown, flooded, serene,
    gloomy, cheerful, beautiful, stunning, open-plan, high-tech, wood-panelled, 1920s, victorian, traditional, lush,
    grandmother's, alchemist's, kid's, painter's, captain's, hunter's, mountain, forest, seaside, city, country, lakeside,
    white, blue, green, red, stone, wooden, marble, huge, tiny, narrow, royal, secret, deserted, volcanic, windswept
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
""")
