"""What is said of a thing without naming another: its parts, and what a person wears or holds. None of it gets a box.

The notation is `phrasebook`'s. `{they}`, `{their}` and `{them}` are the thing's pronouns.
"""

# ruff: noqa: E501

from panoctrl.language.markup import lines

MANNER = (
    "(quietly|softly|gently|proudly|slowly|silently|brightly|lazily|peacefully|majestically|alone|half hidden|"
    "steadily|faintly|idly|serenely|ominously|gracefully|precariously|empty|forgotten|upward|together|close together|"
    "out of the (mist|water|dark)|into the (distance|night|sky|darkness|fog)|in the (wind|breeze|sunlight|gloom)|"
    "towards the horizon|away|up|down|by|past|off)"
)
TERRAIN = (
    "(through|across|over|into|out of|among|down|along|from|on|in|above) the "
    "(water|sky|valley|reeds|clouds|grass|rocks|fog|room|waves|floor|ground|sand|snow|dust|ice|air|haze|undergrowth|"
    "landscape|darkness|surface|mud|shallows|shadows|earth|canopy|seabed|plain)"
)

# These follow a name.
OF_THINGS = lines("""
    with (|{adjective} |{adjective} ){parts}
    with (the|its|all the|lots of|some|no) (|{adjective} ){parts}(|| on it| on the (front|side|back|top)| all over it)
    with {a_part}(||| on it| on top| at the (front|back|top|bottom)| on (its|the) (left|right)(| side))
    with {a_part} and {adjective} {parts}
    (with|that {has}) (two|three|four|five|six|2|3|4|a dozen|a pair of) (|{adjective} ){parts}(|| on it| in it)
    (that|which) {has} ({a_part}|{adjective} {parts}|{stuff})(| on it| in it| painted on it| all over it)
    (covered (in|with)|full of|filled with|piled (high |)with|draped in|stacked with|overflowing with|decorated with|topped with|laden with|wrapped in|dusted with|strewn with|crammed with|hung with|lined with|thick with|caked in|streaked with) (||{adjective} ){stuff}
    (made of|made from|made out of|built of|carved from|in|of|upholstered in|finished in|clad in|trimmed with|inlaid with) {material}
    (painted {colour}|in {colour}|the (size|colour|shape) of {a_noun}|shaped like {a_noun}|from the (1920s|seventies|last century|flea market))
    (that|which) (looks|seems|is|is very|has grown|used to be|appears to be|is kind of|is mostly|is partly) {adjective}
    (that|which) (looks like|looks a bit like|resembles|reminds me of|could be|is as big as|is shaped like) {a_noun}
    (that (says|reads)|that says|reading|saying|marked|labelled|named|called|with the (word|name|number)) {inscription}(|| on it)
    (whose {parts} are {adjective}|missing its {parts}|with its {parts} (open|gone|showing)|(two|3|ten|six) (metres|feet) (tall|long|wide)|that (seats|sleeps|holds) (two|four|six|12)|number (two|3|7))
    (glowing|gleaming|shining|bathed|half lost|glinting|silhouetted|lit up) in (the |)(sunlight|moonlight|firelight|fog|evening light)
    with (smoke|steam|water|light|sunlight|snow) {verbing} (from|out of|over|on|through) it
    (casting (long shadows|a warm glow|soft light)|reflecting the (sky|light)|catching the light|giving off (smoke|steam|heat)|gathering dust|letting in (light|the sun)|making a noise)
    (that|which) (i|we|you|someone|my mother|nobody) ({transitive_ed}|bought|found|made|can't miss|just passed)(|| last year| earlier)
    (that|which) (has seen better days|is hard to see|is easy to miss|stands out|takes up a lot of space|sticks out|is (switched|turned) (on|off)|is falling apart|leads (outside|nowhere|upstairs)|goes (up|down)|doesn't work)
    ((that|which) {predicate}|{doing} {what}|{did} {of} {what}|(of|with|without|for) {what}|whose {notion} {predicate})
    (for (two|three|four|six|2|4) (people|guests|players|hours)|(aged|model|size|type|mark|from aisle) (two|three|four|five|2|3|7)|(two|three|five|4|10) (years|centuries) old|with room for (two|three|four|6))
    (of some (sort|kind)|or something|thing|or whatever it is|on wheels|on legs|for sale|in (good|poor) condition|in (full |)bloom|under construction|on fire|at anchor)
""")
OF_PEOPLE = lines("""
    (wearing|wearing|in|in|dressed in|with|who {is} wearing|that {is} wearing) {outfit}
    (wearing|in|with) {outfit}(,| and|, and) {outfit}
    (holding|holding|carrying|with|who {is} (holding|carrying)|clutching|waving|using|holding up|wielding) {held}(||| in {their} (left |right ||)hand| in one hand| under {their} (left |right |)arm| over {their} (left |right |)shoulder| on {their} (back|lap))
    (wearing|in|with) {outfit}(,| and|, and|) (holding|carrying) {held}(|| in {their} (left |right |)hand)
    (holding|carrying|with) {held}(| in one hand) and ({held}|wearing {outfit})
    with ((long|short|curly|dark|grey|blonde|red|brown) hair|a (beard|ponytail|moustache|braid|bun|tattoo|shaved head|big smile))(|| and {outfit}| wearing {outfit})
    (with|who {has}|who's got) {outfit} on
    with {their} (arms (crossed|folded|raised)|hands in {their} pockets|(left|right) (arm|hand|foot|leg) (up|raised|out)|head down|eyes closed|legs crossed)
    (|who {is} )(talking on (the|a|{their}) phone|taking a (picture|photo|selfie|nap)|reading (a book|the paper)|eating (lunch|a sandwich)|drinking (coffee|a beer)|having a (chat|drink|rest)|checking {their} (phone|watch)|playing (the guitar|music|cards)|doing (yoga|nothing)|waiting in line|bending over|sitting down|walking (by|along|together))
""")
OF_CREATURES = lines("""
    with ((|{adjective} )(fur|feathers|eyes|horns|stripes|spots|paws|wings)|a (|{adjective} )(tail|collar|mane|coat|beak|saddle))
    (with|holding|carrying) a (ball|stick|bone|fish|leaf|nut) in {their} (mouth|beak|paws|jaws)
    (wearing {outfit}|on a (leash|lead)|curled up|fast asleep|wagging {their} tail|licking {their} paws|(stretching|drying|spreading) {their} (wings|legs)|baring {their} teeth|eating (grass|hay|something))
""")
DEPICTIONS = "(of|of|showing|depicting) ({a_noun}|{a_place}|{a_person}|zeus|napoleon|a saint|buddha|my family|venus)"
INSCRIPTION = (
    """("open"|welcome|"no entry"|exit|rosie|"left luggage"|max|'cafe'|no. 7|stop|sale|"keep right"|pizza|hotel|24|"""
    """joe's|"main street"|coca cola|{place}|"{mood} {place}")"""
)

# These follow a whole clause, with their own joint.
AFTER_THINGS = lines("""
    (,|.|;|, and| and) {they} {is} ({adjective}|{colour}|{colour} and {adjective}|made of {material}|(quite|very|a bit|pretty) {adjective}|hard to miss|the only one there)
    (,|.|;|, and| and) {they} {has} ({a_part}|(|two |three |four ){adjective} {parts}|{stuff} on {them})
    , {their} {parts} ({adjective}|{verbing} {manner}|catching the light)
    , the one (with {a_part}|with the {adjective} {parts}|that is {adjective}|in {colour}|that says {inscription})
    (,|.|;) (the|{their}) (top|bottom|front|back|left side|right side|far end|nearer part|rest) (of {them} |)(is|looks) ({adjective}|{colour}|in shadow|hidden|covered in {stuff})
    (,|.|;| and) (you can't miss|look at|focus on|go to|note|remember|walk up to|zoom in on|i like) {them}
""")
AFTER_PEOPLE = lines("""
    (,|.|;|, and| and) {they} {is} (wearing|dressed in|in) {outfit}(|| and {outfit}| and (holding|carrying) {held})
    (,|.|;|, and| and) {they} ({is} holding|{is} carrying|{has}) {held}(|| in {their} (left |right |)hand)
    (,|.|;) {they} {has} ({outfit} on|(long|short|dark) hair|{their} arms crossed)
    , the one (in|wearing|with) {outfit}
    (,|.|;) {their} ({clothes}|hair) is {colour}
""")

# These come before a thing, and still mean that thing.
PARTITIVES = lines("""
    the (left|right|far|near|front|back|other|left-hand|right-hand) (side|edge|end|corner|half) of
    (the (top|bottom|base|front|back|middle|corner|edge|outline|silhouette|remains|tip)|part|a bit|a glimpse|a good view|most|half) of
    (what (looks like|appears to be|seems to be|might be|is left of)|something like|maybe|probably|just|only|also|like)
""")
