"""The grammar's wordings. In each, `(a|b)` is a choice and `{name}` a slot.

`{me}` and `{my}` are the viewer, `{side}` is left or right, `{it}` an object with its article, `{noun}` one without,
and `{where}` its direction. `<...>` marks other words that give the direction. `{is}` and `{verbs}` agree with the object.
"""


def lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.strip().splitlines())


# Object and possessive forms.
VIEWERS = (
    *[("me", "my")] * 4,
    *[("you", "your")] * 2,
    ("us", "our"),
    ("the camera", "the camera's"),
    ("the viewer", "the viewer's"),
    ("the observer", "the observer's"),
)

# By kind of sector: `side` serves left and right, and `front-side` and `back-side` the four diagonals.
DIRECTIONS = {
    "front": lines("""
        (|right |directly |just |straight )in front of {me}
        (|right |directly |out |up )in front
        (|straight |directly |dead |right |just |up )ahead(| of {me})
        (at|to|in|towards|on) (the|{my}) front
        (|right |directly )before ({me}|{my} eyes)
        (facing|opposite|across from|directly opposite) {me}
        (in the (centre|center|middle) of the view|front and (centre|center)|on the (front|far) wall|straight on)
        (at the far end(| of the (room|hall|street))|in the (centre|center|middle)|(against|along) the (front|far) wall|in {my} line of sight|further ahead|far ahead|on the wall (ahead|facing {me}|in front of {me}))
        (to the|in the|due|to {my}|towards the|at the) north(||| of {me})
        ((on|against|along) the (north|northern) (wall|side)|(at|on) the north end|north of {me})
    """),
    "back": lines("""
        (|right |directly |just |straight |somewhere )behind {me}
        (|right |directly |just )behind
        (at|to|in|towards) (the|{my}) (back|rear)
        (behind {my} back|in back of {me}|in back|on the (back|rear) wall|at the back of the room)
        ((against|along) the (back|rear) wall|on the wall behind {me}|far behind(| {me})|way back behind {me}|out of sight behind {me}|to {my} rear|at {my} heels|round the back)
        (to the|in the|due|to {my}|towards the|at the) south(||| of {me})
        ((on|against|along) the (south|southern) (wall|side)|(at|on) the south end|south of {me})
    """),
    "side": lines("""
        (on|to) (the|{my}) {side}
        (on|to|at) {my} {side}
        (|directly |just |off |over |far |immediately |right )(on|to) (the|{my}) {side}
        (on|to|at|along) (the|{my}) {side}(-hand| hand|) side(|| of the room| of {me})
        (to the |on the |just |directly |){side} of {me}
        (towards the {side}|on the far {side}|(against|on|along) the {side} wall|(by|at) {my} {side} (hand|elbow))
        (beside|next to) {me} on the {side}
        ((high|low|up|down|high up|further|way off|close|out) (on|to) (the|{my}) {side}|on the wall (to|on) {my} {side}|(in|from) the {side}(| corner)|on the {side}(-hand|) (wall|bank|edge))
        (to the|in the|due|to {my}|towards the|at the) {compass}(||| of {me})
        ((on|against|along) the {compass}(|ern) (wall|side)|on the {compass}ern horizon|{compass} of {me})
    """),
    "front-side": lines("""
        (at|to|on|in) (the|{my}) front(-| ){side}
        (at|to|on|in|towards) (the|{my}) ((front|forward)(-| ){side}|{side}(-| )front)(|| side| corner)
        (front(-| ){side}|diagonally ahead and {side}) of {me}
        (ahead|in front|ahead of {me}|in front of {me}|forward)( and|,| but|) (|slightly |a little |a bit |off |somewhat )(to|on) (the|{my}) {side}
        diagonally (ahead|in front|forward|in front of {me}) (to|on) the {side}
        ((slightly|a little|a bit) (to the |){side} of (centre|center|straight ahead)|between (the |)front and (the |){side})
        (to|on) (the|{my}) {side} and (|slightly |a bit )(ahead|in front|forward)
        (in the far {side} corner|(just|a little) {side} of (centre|center)|ahead(| of {me}) (on|to) (the|{my}) {side}|half {side})
        (to the|in the|to {my}|towards the) north(|-| ){compass}(||| corner| of {me})
    """),
    "back-side": lines("""
        (at|to|on|in) (the|{my}) (back|rear)(-| ){side}
        (at|to|on|in|towards) (the|{my}) ((back|rear)(-| ){side}|{side}(-| )(back|rear))(|| side| corner)
        ((back|rear)(-| ){side}|diagonally behind and {side}) of {me}
        (behind|behind {me}|back|at the back)( and|,| but|) (|slightly |a little |a bit |off |somewhat )(to|on) (the|{my}) {side}
        diagonally (behind|behind {me}|back) (to|on) the {side}
        (over|behind|just past) {my} {side} shoulder
        (to|on) (the|{my}) {side} and (|slightly |a bit )behind(| {me})
        (in the {side} corner behind {me}|behind(| {me}) (on|to) (the|{my}) {side})
        (to the|in the|to {my}|towards the) south(|-| ){compass}(||| corner| of {me})
    """),
    "above": lines("""
        (|right |directly |high |just |up )above(| {me}| {my} head)
        (|right |directly |high )overhead
        ((on|from|up on) the ceiling|over {my} head|up top|straight up|up high|at the zenith)
        (in the sky (above|overhead|above {me})|(from|on|in|across) the ceiling(|| above| above {me}| overhead)|far above(| {me})|over {me}|above {my} heads)
    """),
    "below": lines("""
        (|right |directly |just |down )below(| {me})
        (|right |directly )(under|beneath|underneath) ({me}|{my} feet)
        ((at|below) {my} feet|underfoot|straight down|underneath|on the (floor|ground)( below| beneath {me}| under {me}))
        (far below(| {me})|down at {my} feet|by {my} feet|where i stand|on the (floor|ground) at {my} feet)
    """),
}
LABELS = {
    "front": "(front|front|ahead|forward|in front|north)",
    "back": "(back|back|behind|rear|south)",
    "side": "({side}|{side}|{side}|{side} side|{compass})",
    "front-side": "(front(-| ){side}|ahead(-| ){side}|{side}(-| )front|north(|-){compass})",
    "back-side": "((back|rear|behind)(-| ){side}|south(|-){compass}|{side}(-| )(back|rear))",
    "above": "(above|up|overhead|ceiling|top)",
    "below": "(below|down|floor|bottom|underfoot)",
}
# Before `wall` or `side`.
BARE_LABELS = {
    "front": "(front|far|north)",
    "back": "(back|rear|south)",
    "side": "({side}|{side}|{side}-hand|{compass})",
    "front-side": "front(-| ){side}",
    "back-side": "(back|rear)(-| ){side}",
    "above": "top",
    "below": "bottom",
}
TURNS = {
    "front": "(ahead|forward|straight ahead|north)",
    "back": "(back|behind {me}|backwards|over {my} shoulder|south)",
    "side": "({side}|to the {side}|to {my} {side}|{compass})",
    "front-side": "(ahead and to the {side}|to the front(-| ){side}|slightly {side}|half {side})",
    "back-side": "(back and to the {side}|to the (back|rear)(-| ){side}|over {my} {side} shoulder)",
    "above": "(up|upwards|straight up)",
    "below": "(down|downwards|straight down)",
}
CLOCK = (
    "(at|at about|around|at {my}|at roughly) {hour} (o'clock|o'clock|oclock|o clock)",
    "at the {hour} o'clock position",
)
BEARINGS = ("(at|at about|at a bearing of|at longitude|at yaw) {bearing}( degrees|°| deg)",)
OFF_AXIS = ("(|at |about |roughly |at about ){angle}( degrees|°) (to the |to {my} |){side}",)

# These say nothing of which way a thing is.
NOWHERE = lines("""
    (somewhere|nearby|close by|in the room|in the scene|in view|here|as well|too|in there|outside|all alone)
    (in the|in a|in one) corner
    (in the distance|far away|on the horizon|in the background|in the foreground|a few (steps|metres|feet) away)
    (on the (floor|ground|grass|sand|water|wall)|(against|by|along|on) (the|a|one) wall|in the (snow|shade|sun|shadows|mist|sky|dark|grass))
""")

# A verb's forms are made by rule, so each is regular but for a doubled last letter, which is given after a slash.
INTRANSITIVE = """
    stand stand sit/t sit/t lie hang rest wait appear loom rise tower stretch run/n flow glow burn shine float hover drift
    lean perch sprawl sleep curl gleam glitter sparkle flicker crackle hum/m tick sway grow bloom spread wind roll crash
    tumble cascade soar fly circle swim/m wander walk play graze idle open lead climb extend nestle lurk beckon blaze
    steam bubble spin/n swing dangle creak pass sail bob/b emerge jut/t fade shimmer crouch kneel pose linger set/t
"""
TRANSITIVE = """
    face watch touch overlook shade hide guard block frame flank support hold carry light warm fill cover
    surround dominate occupy adorn grace anchor define reflect reveal echo follow approach pass study inspect clean
    fix paint use need want love keep protect contain house present feature accommodate welcome attract fit/t
    enclose border hug/g cross circle enliven mark showcase gather collect enjoy favour attend embrace receive carve
"""
MANNER = (
    "(quietly|softly|gently|proudly|slowly|silently|brightly|lazily|peacefully|majestically|alone|half hidden|"
    "out of the (mist|water|dark)|into the (distance|night|sky)|in the (wind|breeze|sunlight|gloom)|away|up|down)"
)
DETAILS = lines("""
    with (|{adjective} |{adjective} ){parts}
    with {a_part}
    with {a_part} and {adjective} {parts}
    (covered (in|with)|full of|filled with|piled (high |)with|draped in|stacked with|overflowing with|decorated with|topped with|laden with|wrapped in|dusted with) (||{adjective} ){stuff}
    (made of|made from|built of|carved from|in|of|upholstered in|finished in) {material}
    (painted {colour}|in {colour}|the (size|colour|shape) of {a_noun}|shaped like {a_noun}|from the (1920s|seventies|last century|flea market))
    (that|which) (looks|seems|is|is very|has grown|used to be) {adjective}
    (that (says|reads)|reading|marked|labelled|named|called) ("open"|welcome|"no entry"|exit|rosie|"left luggage"|max|'cafe'|no. 7)
    (whose {parts} are {adjective}|missing its {parts}|with its {parts} (open|gone|showing)|with (two|three|four|six) {parts}|(two|3|ten) (metres|feet) (tall|long|wide))
    (glowing|gleaming|shining|bathed|half lost) in (the |)(sunlight|moonlight|firelight|fog|evening light)
    ((wearing|in|dressed in) (a {colour} (shirt|hat|coat|dress|suit)|armour|{colour})|with (smoke|steam|water|light) {verbing} (from|out of|over) it)
    (casting (long shadows|a warm glow|soft light)|reflecting the (sky|light)|catching the light|giving off (smoke|steam|heat))
""")
DEPICTIONS = "(of|of|showing|depicting) ({a_noun}|{a_place}|zeus|napoleon|a saint|buddha|my family|venus|ramses)"

# Descriptions with no verb of their own, which can follow `a room with`.
PHRASES = lines("""
    {it} {where}
    {it} {where}
    {it} {where}
    {it} {where}
    {it} {verbing} (|||{manner} ){where}
    {it}(,| placed| set| positioned| that {is}| located| parked| mounted| tucked| visible| situated| just visible) {where}
    {it} {verbing} (through|across|over|into|out of|among|down|along) the (trees|water|sky|valley|reeds|clouds|grass|rocks|fog|hills|room) {where}
    {it} ({nowhere} {where}|{where} {nowhere}|{where}, {verbing} {manner})
    {it} (if you look|when i look|as you turn|when looking) {turn}
    {it} (at the|in the) {label} position
    {it} (filling|dominating|lining|covering|taking up|occupying) <the {bare_label} (wall|side|corner|of the view)>
""")
SENTENCES = lines("""
    {where}(,|) {it}
    {where}(,|) {it}(| {verbing} {manner})
    {it} {is} {where}
    {it} {verbs} (|||{manner} |{nowhere} ){where}
    {it} {verbs} (through|across|over|into|out of|among|down|along|above) the (trees|water|sky|valley|waves|clouds|grass|rooftops|fog|hills|floor) {where}
    {it} {verbs} {where}(|, {verbing} {manner}| {nowhere})
    {it} ({is} (placed|located|visible|parked|mounted|set|tucked|{verbing})|can be (seen|found)|should be|must be|will be|should go) {where}
    {it} {where} ({verbs} {manner}|{is} {adjective}|{transitive_s} the (room|scene|view|space|light|eye))
    (there {is}|there's|i see|you see|we have|i have|you can see|you'll find|i want|i'd like|you will notice|you should see|i can hear) {it} {where}
    {where}(,|) ({is}|there {is}|there's|you see|i can see|we find|you have|you will see|you'll spot|find|notice|should be|i want) {it}
    {where}(,|) {verbs} {it}
    {where}(,|) {it} {verbs}(|| {manner}| {nowhere})
    (put|place|add|show|draw|give me|imagine|with|keep|have|hang|stick|can you put|let's have) {it} {where}
    (find|look at|look for|locate|notice|spot|go to|walk towards|focus on|point at|check out) {it} (|that {is} |which {is} ){where}
    (turn|move|rotate|stand|position yourself|spin|keep turning) (so that|so|until|such that) {it} {is} {where}
    (somebody|someone|they|i|she|he|the movers) (left|had left|put|parked) {it} {where}
    {it} (was|has been|got) left {where}
    (look|looking|glance|turn|turning|if you look|when i look|if i turn|as we turn|face|pan) {turn}(, |, there {is} | and you see | to find | to see |, i see |, you'll see | and there's | reveals | and find | at | towards ){it}
    <the {bare_label}(| wall| side)> (has|holds|shows|features|is taken up by|is lined with|is dominated by|opens onto) {it}
    {it} ({transitive_s}|takes up|lines|fills) <the {bare_label} (wall|side|half|corner)>
    (find|look for|locate|you see|there {is}) {it}( and (put|keep) it|. it is|, it's|; it should be) {where}
""")
SENTENCES_BY_SECTOR = {
    "front": lines("""
        <(i am|i'm|you are|you're|we are|the camera is|i stand|standing|i sit) (facing|looking at|in front of)> {it}
        <(i face|you face|we face|the camera faces|the camera points at|facing|looking at|face|face|turn to face)> {it}
    """),
    "back": lines("""
        <(|with ){my} back (to|is to|turned to|against|towards)> {it}
        <(turn around|turning around|if you turn around|when i turn round|spin around)(,|, there is| to see| and you find| and there's|, i see| and you will find)> {it}
        <(i face|facing|you look|i'm looking) away from> {it}
    """),
    "above": ("<(i am|i'm|you are|we stand|standing) (under|beneath|below)> {it}",),
    "below": ("<(i am standing|i'm standing|you stand|we stand|standing|i sit) on> {it}",),
}
# Lists with no verbs, in which every item has the same form.
TERSE = ("{noun} {label}", "{noun} {where}", "{label}: {noun}", "{label}: {it}", "{noun}: {label}", "{noun} - {label}", "{noun} [{label}]", "{label} = {noun}", "{label} - {it}")  # fmt: skip

UNDIRECTED_PHRASES = ("{it}", "{it}", "{it}", "{it} {nowhere}", "{it} {verbing} ({manner}|{nowhere})")
UNDIRECTED_SENTENCES = lines("""
    (there {is}|there's|i see|you can see|i want|add|include|it has|we need|don't forget|also|plus|maybe|show|find) {it}(|| {nowhere})
    {it} {verbs}(| {manner}| {nowhere}| {nowhere})
    {it} {is} ({nowhere}|{verbing} {nowhere})
    {nowhere}(,|) ({verbs}|{is}|there {is}) {it}
    {it} {transitive_s} (the (room|scene|space|view|place)|{a_place})
    {it} {verbs} (in|across|through|around|inside) {a_place}
    (the (room|place|scene|space|{place})|it|someone|she|they all|my friend) {transitive_s} {it}
    (i|we|they|somebody) ({transitive_ed}|got|found|brought|built|saw) {it}(|| yesterday| for {a_place}| last year)
""")
LIST_LEADS = "(|||there is |there are |i see |i want |add |it has |it contains |you can see |objects: |include |with |we have |furniture: )"

# By the name of the relation.
LINKS = {
    "BESIDE": "((|right |just )(next to|next to|beside|beside)|near|by|close to|alongside|against|at the (foot|end|side|base|edge) of|adjacent to|around|not far from|around|propped against|{transitive_ing})",
    "LEFT_OF": "((|just )(to the |on the |)left of)",
    "RIGHT_OF": "((|just )(to the |on the |)right of)",
    "OPPOSITE": "((|directly )(opposite|across from)|facing|across the (room|street|way) from|on the (other|opposite) side from)",
    "ON": "(on|on|on|on top of|atop|upon|in|inside)",
    "ABOVE": "((|just |right |directly |high )(above|above|over)|on the wall above)",
    "UNDER": "((|just |right |directly )(under|below|beneath|underneath))",
    "BEFORE": "((|just |right )in front of|before)",
    "BEHIND": "((|just |right )behind|beyond|past|at the back of)",
}
# With the landmark understood.
BARE_LINKS = {
    "BESIDE": "(alongside|there too|on the same side|at its (side|foot|base))",
    "LEFT_OF": "(to|on) its left",
    "RIGHT_OF": "(to|on) its right",
    "OPPOSITE": "(opposite|directly opposite|on the (opposite|other) side|in the opposite direction|on the opposite wall)",
    "ON": "(on top|on its surface|inside)",
}
# `{link}` includes a landmark that was named before.
LINKED_PHRASES = ("{it} {link}", "{it} {link}", "{it} ({verbing}|placed|set|tucked|that {is}) {link}")
LINKED_SENTENCES = lines("""
    {it} ({is}|{verbs}|{verbs}|{is} {verbing}) {link}
    {link}(,|) ({is}|{verbs}|there {is}|there's|you see) {it}
    {link}, {it}(|| {verbs})
    (there {is}|put|add|place|i want|find|look at) {it} {link}
""")
# The landmark `{other}` is first named here. `{where}` is the direction of the thing, and `{there}` of the landmark.
INTRODUCING = {
    "neither": (
        "{it} (|||{is} |{verbs} |{verbing} ){link} {other}",
        "{it} ({verbs}|{verbing}|{verbs} {manner}) {link} {other}",
        "{link} {other}(,| {is}| {verbs}) {it}",
    ),
    "thing": (
        "{it} (||{is} |{verbs} |{verbing} ){where}(,|,|) {link} {other}",
        "{it} (||on the wall |{verbing} ){where}(,|,|) (|||just |{verbing} ){link} {other}",
        "{where}(,|) {it} (|{verbs} |{verbing} ){link} {other}",
        "{where}(,|) ({is}|there {is}|{verbs}) {it} {link} {other}",
    ),
    "landmark": (
        "{it} (|||{is} |{verbs} |{verbing} ){link} {other} (|||that is ){there}",
        "{link} {other} {there}(,| {is}| there {is}| {verbs}) {it}",
    ),
}
# The thing `{it}` comes with its landmark, as in `a desk with a laptop`.
ACCOMPANYING = ("{other} {link} {it}{there}", "{other}{there}(,|) {link} {it}")

# Two mentions in one clause. `{both}` is their plural, and `{other}` and `{there}` belong to the second.
SAME_DIRECTION = lines("""
    {it} (and|and|plus|as well as|along with) {other}(||| are|, both| both| are both|, together| stand) {where}
    {where}(,| are| there are| i see| stand|:| there is) {it} and {other}
""")
ANY_PAIR = lines("""
    {it} and {other}(,| are| stand|) {where} and {there}(,|) (respectively|respectively|in that order)
    {it} and {other}(,| are|) (to the|on the|at the) {label} and (|the ){other_label}(,|) respectively
    {it} and {other}(:|,|;) the (first|former) {where}(,| and) the (second|latter) {there}
""")
TWINS = lines("""
    (two|2|a pair of|there are two) {both}(:|,| -|, with) one {where}(,| and|, and) (one|the other|another) {there}
    {it} {where}(,| and|, and) (another|another one|a second one|one more) {there}
    {both} (|both ){where} and {there}
""")
TWINS_FLANKING = lines("""
    ({it}|one {noun}) <(on|to|at) (either|each) side(|| of {me})>
    (|two ){both} <(on both sides(| of {me})|on either side(| of {me})|flanking {me}|(|to the |to {my} |on the )left and right)>
    <(i am|you are|i stand|standing) (between|flanked by)> two {both}
""")

# Second mentions. `{it}` and `{other}` were both named before.
PLACED_LATER = ("{it} ({is}|{verbs}|should be|goes|{is} {verbing}) {where}", "(put|keep|with|i want) {it} {where}", "{where} {is} {it}")  # fmt: skip
REMARKS = lines("""
    {it} ({is}|looks|seems|should be|must be|was once|{is} very|{is} rather) {adjective}
    {it} (has|comes with|lacks) ({adjective} {parts}|{a_part})
    {it} ({verbs} {manner}|{is} {verbing}|{is} (the focus|my favourite|what matters|a gift|not for sale))
    (sunlight|moonlight|light|dust|snow|rain|mist|smoke|frost|water|shadow|the wind|ivy|time) ({verbs} (on|over|around|across|through|off|from)|{transitive_s}|has {transitive_ed}) {it}
    (i|we|you|people|they) (love|like|made|hate|can't miss|often use|remember|rarely notice|{transitive_ed}) {it}
    (make|paint|keep|leave) {it} ({adjective}|bigger|stand out)
    (everyone|nobody|someone|my father|the owner) ({transitive_s}|has {transitive_ed}|once {transitive_ed}) {it}(|| every day| long ago)
    ((focus|zoom in|the light falls|the eye rests) on|(look|take a look) at|pay attention to|all because of|thanks to) {it}
    the ({parts}|colour|top|shadow) of {it} (should be|can be|will be) {adjective}
""")
REMARKS_ON_TWO = lines("""
    {it} ({transitive_s}|{transitive_ing}|{is} {transitive_ed} by) {other}
    {it} {is} (older|bigger|darker|newer|lower|nicer) than {other}
    {it} and {other} (are|look|should be) ({adjective}|the same colour|a set)
    {it} (goes well with|contrasts with|came with|{is} as {adjective} as) {other}
""")

ABSENT = lines("""
    (|but |there is |there's |with |definitely )no {noun}(|| at all| in sight| here| anywhere| please| {where})
    (without|don't add|do not include|leave out|there isn't|i don't want|i can't see|never show) ({it}|any {both})(|| {where})
    (nothing|nothing at all|only empty space|a bare wall|there is nothing|nothing else) {where}
""")
JOINTS = (", ", ", ", ", ", ". ", ". ", ". ", "; ", " and ", " and ", ", and ", " while ", ", while ", ", with ", ", then ", ", but ", ", plus ", " as ", " - ", ". also, ", "\n")  # fmt: skip
