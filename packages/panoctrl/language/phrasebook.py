"""The grammar's wordings. In each, `(a|b)` is a choice and `{name}` a slot.

`{me}` and `{my}` are the viewer, `{side}` is left or right, `{it}` an object with its article, `{noun}` one without,
and `{where}` its direction. `<...>` marks other words that give the direction. `{is}`, `{has}`, `{verbs}` and `{they}` agree
with the object. Square brackets may become round ones.
"""

from panoctrl.language.markup import lines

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
        (opposite|across from|directly opposite) {me}
        (in the (centre|center|middle) of the view|front and (centre|center)|on the (front|far) wall|straight on)
        (at the far end(| of the (room|hall|street))|in the (centre|center|middle)|(against|along) the (front|far) wall|in {my} line of sight|further ahead|far ahead|on the wall (ahead|facing {me}|in front of {me}))
        (to the|in the|due|to {my}|towards the|at the) north(||| of {me})
        ((on|against|along) the (north|northern) (wall|side)|(at|on) the north end|north of {me})
        (|right |directly |just |straight )in front of {me}
        (a (little|bit|few (steps|feet|metres))|some way|not far|far|way|off|somewhere|immediately|down and|up and|close|out|in the distance) (in front of {me}|ahead(| of {me}))
        (up front|(centre|center) (front|stage|frame)|dead (centre|center)|in front of {my} (face|nose|eyes)|infront(| of {me})|to the fore|on the wall opposite {me}|where i am looking|in the direction you are facing|at {my} twelve)
    """),
    "back": lines("""
        (|right |directly |just |straight |somewhere )behind {me}
        (|right |directly |just )behind
        (at|to|in|towards) (the|{my}) (back|rear)
        (behind {my} back|in back of {me}|in back|on the (back|rear) wall|at the back of the room)
        ((against|along) the (back|rear) wall|on the wall behind {me}|far behind(| {me})|way back behind {me}|out of sight behind {me}|to {my} rear|at {my} heels|round the back)
        (to the|in the|due|to {my}|towards the|at the) south(||| of {me})
        ((on|against|along) the (south|southern) (wall|side)|(at|on) the south end|south of {me})
        (|right |directly |just |straight )behind {me}
        (a (little|bit|few (steps|feet|metres))|some way|not far|way|off|immediately|close|back|up|down|in the distance|sort of|almost directly) behind(| {me}| {me})
        ((at|to|behind) {my} (back|backs)|(at|on) {my} six|behind camera|back there|over {my} shoulder|at the (very|far) back|180 degrees (around|behind {me})|on the (|far )side behind {me}|to the back of {me}|way back)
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
        (on|to|to) {my} {side}
        (a (little|bit|few (steps|feet|metres))|slightly|just off|far off|way over|somewhere|somewhere over|further along|not far|away|low down|over there|all the way|a little way off|in the distance|sort of|more) (to|to|on) (the|{my}) {side}
        ((on|to|at) {my} (immediate|far|direct|near) {side}|towards {my} {side}|(on|to) {side}|off {side}|stage {side}|camera {side}|on the {side} of the (room|scene|frame|view|picture|image)|(along|down|up) the {side}(| side| edge)|(on|to) the {side} of where (i am|you are|we stand|you (started|are standing|are looking))|on the one (to|on) (the|{my}) {side}|(in|on) the (corner|distance|ground|floor|area|space|part of the room) (to|on) (the|{my}) {side})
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
        ((sort of|kind of|just|somewhere|slightly|a bit) (ahead|in front)(| of {me}) and (|off |over )to (the|{my}) {side}|(up ahead|up front) (on|to) (the|{my}) {side}|(in the|at the) (front|far)(-| ){side} corner(| of the room))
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
        ((sort of|kind of|just|somewhere|slightly|a bit) behind(| {me}) and (|off |over )to (the|{my}) {side}|(back|way back|at the back) on (the|{my}) {side}|(in the|at the) (back|rear)(-| ){side} corner(| of the room))
    """),
    "above": lines("""
        (|right |directly |high |just |up )above(| {me}| {my} head)
        (|right |directly |high )overhead
        ((on|from|up on) the ceiling|over {my} head|up top|straight up|up high|at the zenith)
        (in the sky (above|overhead|above {me})|(from|on|in|across) the ceiling(|| above| above {me}| overhead)|far above(| {me})|over {me}|above {my} heads)
        (up above|up there|over {my} heads|directly over {me}|(high |)up in the (air|rafters) above {me}|(up |)against the ceiling|right over the top of {me}|from above|across the sky (above|overhead))
    """),
    "below": lines("""
        (|right |directly |just |down )below(| {me})
        (|right |directly )(under|beneath|underneath) ({me}|{my} feet)
        ((at|below) {my} feet|underfoot|straight down|underneath|on the (floor|ground)( below| beneath {me}| under {me}))
        (far below(| {me})|down at {my} feet|by {my} feet|where i stand|on the (floor|ground) at {my} feet)
        (down below|down there|from below|on the floor (beneath|under|below) {my} feet|right where (i'm|you're) standing|down on the (floor|ground) below {me}|at the nadir)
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
    "front": "(ahead|forward|straight ahead|north|(|directly |straight )in front of {me}|to the front|straight on)",
    "back": "(back|(||directly |right )behind {me}|behind {me}|backwards|over {my} shoulder|south|(|completely |right |all the way )(around|round)|180 degrees|the other way)",
    "side": "({side}|{side}|to the {side}|to {my} {side}|to {my} {side}|towards (the|{my}) {side}|{compass}|90 degrees (|to the ){side}|to {my} {side} (side|hand side)|(up|down) (and |)to {my} {side})",
    "front-side": "(ahead and to (the|{my}) {side}|to the front(-| ){side}|half {side}|45 degrees (|to the ){side}|north(|-){compass})",
    "back-side": "(back and to (the|{my}) {side}|to the (back|rear)(-| ){side}|over {my} {side} shoulder|behind {me} (and |)to the {side})",
    "above": "(up|up|upwards|straight up|directly up|above {me}|overhead|(up (at|to)|at|towards) the (ceiling|sky))",
    "below": "(down|down|downwards|straight down|directly down|below {me}|down at {my} feet|(down |)at the (floor|ground))",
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
    (in the (open|light|sunshine|rain|dirt|dust|gloom|air|shallows)|off (in the distance|by itself)|out (in the open|of the way|of reach)|up close|not far (away|off)|over there|inside the room|indoors|on display|to one side|on (its|their) own|here and there|all around|everywhere)
""")

# Descriptions with no verb of their own, which can follow `a room with`.
PHRASES = lines("""
    {it} {where}
    {it} {where}
    {it} {where}
    {it} {where}
    {it} {verbing} (|||{manner} ){where}
    {it}(,| placed| set| positioned| that {is}| located| parked| mounted| tucked| visible| situated| just visible) {where}
    {it} {verbing} {terrain} {where}
    {it} ({nowhere} {where}|{where} {nowhere}|{where}, {verbing} {manner})
    {it} (if you look|when i look|as you turn|when looking) {turn}
    {it} (at the|in the) {label} position
    {it} (filling|dominating|lining|covering|taking up|occupying) <the {bare_label} (wall|side|corner|of the view)>
    {it} {where}
    {it}(|,) {posed}(| {terrain}| {nowhere}) {where}
    {it} ({transitive_ing}|taking up|making up|running the length of|stretching across) (<the (|whole |entire ){bare_label} (wall|side|half|end|bank|horizon)(|| of the (room|scene|view))>|the (space|view|wall|horizon|sky|skyline|floor) {where})
    {it} {verbing} (against|along|on|by|from|across) the (wall|horizon|floor) {where}
    {it}( [{where}]| - {where}|: {where}|, which {is} {where})
""")
SENTENCES = lines("""
    {where}(,|) {it}
    {where}(,|) {it}(| {verbing} {manner})
    {it} {is} {where}
    {it} {verbs} (|||{manner} |{nowhere} ){where}
    {it} {verbs} ({terrain} {where}|{where} {terrain})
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
    (look|glance|turn|turning|if you look|when i look|if i turn|as we turn|pan) {turn}(, |, there {is} | and you see | to find | to see |, i see |, you'll see | and there's | reveals | and find | at | towards ){it}
    <the (wall|wall|space|area|corner|side|spot) {plainly}> (has|holds|is (covered|filled|taken up) (by|with)|shows|needs|is for) {it}(|| on it)
    <the {bare_label}(| wall| side| side of the room| corner)> (has|has|holds|shows|features|is taken up by|is lined with|is dominated by|opens onto|is home to|should have|gets|is given over to) {it}
    {it} ({transitive_s}|{transitive_s}|takes up|make up|makes up|runs the length of|runs along|leans against) <the (|||whole |entire ){bare_label} (wall|side|half|corner|end)(|| of the (room|scene|view))>
    (find|look for|locate|you see|there {is}) {it}( and (put|keep) it|. it is|, it's|; it should be) {where}
    {it} {verbs} {where}
    {it} {verbs} (|{manner} ){where}
    {where}(,|) {it} {verbs} ({manner}|{terrain})
    {it} ({verbs} (against|along|on|by|from) the wall|{transitive_s} the (space|view|wall|horizon|sky|skyline|floor)) {where}
    {it} ({is} |){posed} {where}
    {it} (stood|sat|lay|hung|rose|loomed|waited|was|was {verbing}|has been (put|placed|built|set up)|had appeared|has come to rest) {where}
    {where}(,|) (stood|sat|lay|hung|rose|was|there was|there stood) {it}
    ({verbing}|{posed}) {where}(,|:| {is}| {is}) {it}
    {where}(:|,| -) (just|only|nothing but|maybe|mostly) {it}
    {where}(,|) the (view|room|ground|land|wall|floor|sky|path) (opens (onto|to)|gives way to|is (filled|broken|dominated) by|leads to|rises to|ends (at|in)) {it}
    (can (i|we) (get|have)|could you (add|put|place|do)|how about|what about|would you put|any chance of) {it} {where}(?||, please| please?)
    (i (need|would like|was thinking of|am imagining|picture|keep|put)|we (need|want|should have|could have|keep)|let's (put|add|do|try)|let there be|please (add|put|include)|it needs|make sure there {is}|there needs to be|i've got|we've got|you've got|you get) {it} {where}
    (i (want|need|would like)|let's get|we want) {it} to (be|go|sit|stand) {where}
    {it} (goes|belongs|needs to be|has to go|can go|ought to be|should sit|lives) {where}
    {it}'s {where}
""")
SENTENCES_BY_SECTOR = {
    "front": lines("""
        <(i am|i'm|you are|you're|we are|the camera is|i stand|i sit|you should be|i'm (standing|sitting)) (facing|looking at|in front of|looking (straight|out) at)> {it}
        <(i face|you face|we face|the camera faces|the camera points at|face|face|now face|turn to face|turn and face|face towards|look straight at)> {it}
        <(|directly )facing {me}> ({is}|{verbs}|there {is}) {it}
        {it} <(greets|confronts|meets) {me}>
    """),
    "back": lines("""
        <(|with |with )(my|your|our) back (to|to|turned to|against|towards)> {it}
        <((i'm|i am|you are|we're) (standing |sitting |sat |)with|i (have|stand with|sit with|keep)|stand with|put|turn|keep) (my|your) back (to|to|against|towards|on)> {it}
        <(my|your) back (is to|is turned to|is against|faces)> {it}
        <(turn around|turning around|if you turn around|when i turn round|spin around|do a 180)(,|, there is| to see| and you find| and there's|, i see| and you will find)> {it}
        <(i face|face|turn|you look|i'm looking|i am facing) away from> {it}
    """),
    "above": ("<(i am|i'm|you are|we stand|i'm standing) (under|beneath|below)> {it}",),
    "below": ("<(i am standing|i'm standing|you stand|we stand|you are standing|i sit) on> {it}",),
}
# With no subject, these are of the viewer only where nothing has been named yet.
OPENINGS_BY_SECTOR = {
    "front": ("<(facing|looking at|standing (facing|in front of|before)|sitting facing)> {it}",),
    "back": ("<(facing away from|back to|standing with my back to|sitting with my back to)> {it}",),
    "above": ("<standing (under|beneath)> {it}",),
    "below": ("<standing on> {it}",),
}
# Lists with no verbs, in which every item has the same form.
TERSE = ("{noun} {label}", "{noun} {where}", "{label}: {noun}", "{label}: {it}", "{noun}: {label}", "{noun} - {label}", "{noun} [{label}]", "{label} = {noun}", "{label} - {it}")  # fmt: skip

UNDIRECTED_PHRASES = (*["{it}"] * 5, "{it} {nowhere}", "{it} ({verbing}|{posed}) ({manner}|{nowhere}|{terrain})")
UNDIRECTED_SENTENCES = lines("""
    (there {is}|there's|i see|you can see|i want|add|include|it has|we need|don't forget|also|plus|maybe|show|find) {it}(|| {nowhere})
    {it} {verbs}(| {manner}| {nowhere}| {nowhere})
    {it} {is} ({nowhere}|{verbing} {nowhere})
    {nowhere}(,|) ({verbs}|{is}|there {is}) {it}
    {it} {transitive_s} (the (room|scene|space|view|place)|{a_place})
    {it} {verbs} (in|across|through|around|inside) {a_place}
    (the (room|place|scene|space|{place})|it|someone|she|they all|my friend) {transitive_s} {it}
    (i|we|they|somebody) ({transitive_ed}|got|found|brought|built|saw) {it}(|| yesterday| for {a_place}| last year)
    {it} ({verbs}|{is} {verbing}|{is} {posed}|stood|lay) ({terrain}|{manner}|{nowhere})
    {it} ({is}|would be|should be) (a must|essential|nice|welcome|included|present|needed|all there is|the only thing (here|in it))
    (the (room|place|scene|space|{place})|it) (is {transitive_ed} (by|with)|needs|contains|is home to|comes with|should have|is empty except for) {it}
    (someone|somebody|they|a previous owner|we|i) (has|have|had) (set up|put up|dragged in|installed|left|abandoned|parked|built) {it}(|| here| {nowhere})
    (can (i|we) (get|have)|could you (add|include)|how about|throw in|squeeze in|give it|i'd love|make room for|remember|oh and) {it}(||?| please)
""")
LIST_LEADS = "(|||there is |there are |i see |i want |add |it has |it contains |you can see |objects: |include |with |we have |furniture: )"

# By the name of the relation.
LINKS = {
    "BESIDE": "((|right |just )(next to|next to|beside|beside)|(|right |just )(next to|beside)|(between|among|amid|in between|by the side of|a few (feet|steps) from|toward|towards|surrounding|leading (to|into|up to))|(talking (to|with)|pushing|pulling|waiting (for|at|by)|walking (past|with|into|towards)|working (at|on)|playing with|feeding|getting (into|out of)|{doing} {of})|near|near|by|by|close to|alongside|against|at|at the (foot|end|side|base|edge|corner|entrance) of|adjacent to|around|not far from|propped against|leaning (on|against)|outside(| of)|to the side of|closest to|attached to|tied to|along|off|{transitive_ing}|{transitive_ing})",
    "LEFT_OF": "((||just |directly |slightly |a (bit|little) |immediately |further )(to the |to the |on the |to your |)left (|||side |hand side )of)",
    "RIGHT_OF": "((||just |directly |slightly |a (bit|little) |immediately |further )(to the |to the |on the |to your |)right (|||side |hand side )of)",
    "OPPOSITE": "((|directly )(opposite|opposite|across from)|opposite to|across the (room|street|way) from|on the (other|opposite) side (of the (room|street) |)from)",
    "ON": "(on|on|on|on|on top of|on top of|atop|upon|in|in|inside|in the middle of|(sitting|resting|perched|lying|standing|seated|sleeping) (on|on|in)|(riding|driving|hanging (on|from)|mounted on|painted on|(on|in) the (corner|edge|roof|top|front|seat|side) of))",
    "ABOVE": "((||just |right |directly |high |up )(above|above|over)|on the wall above|hanging (over|above))",
    "UNDER": "((||just |right |directly |down )(under|below|beneath|underneath)|at the bottom of)",
    "BEFORE": "((||just |right |directly |out )in front of|in front of|before)",
    "BEHIND": "((||just |right |directly )behind|behind|beyond|(|just )past|at the back of|in back of|on the far side of|through)",
}
FLANKING = (
    "((on |on |to |at |)(either|either|each) (side|side|end) of|on both sides of|(to the |)left and right of|flanking)"
)
# With the landmark understood.
BARE_LINKS = {
    "BESIDE": "(alongside|there too|on the same side|at its (side|foot|base))",
    "LEFT_OF": "(to|on) its left",
    "RIGHT_OF": "(to|on) its right",
    "OPPOSITE": "(opposite|directly opposite|on the (opposite|other) side|in the opposite direction|on the opposite wall)",
    "ON": "(on top|on its surface|inside)",
    "ABOVE": "(just above|higher up)",
    "UNDER": "(just below|lower down)",
    "BEHIND": "(beyond|further back|just beyond)",
}
# `{link}` includes a landmark that was named before.
LINKED_PHRASES = ("{it} {link}", "{it} {link}", "{it} ({verbing}|{verbing}|{posed}|that {is}) {link}")
LINKED_SENTENCES = lines("""
    {it} ({is}|{verbs}|{verbs}|{is} {verbing}) {link}
    {link}(,|) ({is}|{verbs}|there {is}|there's|you see) {it}
    {link}, {it}(|| {verbs})
    (there {is}|put|add|place|i want|find|look at) {it} {link}
""")
# Those with no verb come first.
DIRECTED_AND_LINKED = lines("""
    {it} (||{verbing} ){where}(,|,|) {link}
    {it} (||{verbing} ){link}(,|, off|, over) {where}
    {it} ({is}|{verbs}) {where}(,|,|) {link}
    {where}, {link}(,| {is}|, {is}|, there {is}| {verbs}|, you see) {it}
    {where}(,| {is}| there {is}| {verbs}) {it} {link}
    {link}, {where}(,| {is}|, there {is}) {it}
""")
LINKED_TOGETHER = ("{all} (||{verbing} ){link}", "{link}(,|:| are| there are| sit| you can see| i keep) {all}", "(there is|put|i want) {all} {link}")  # fmt: skip
# The landmark `{other}` is first named here. `{where}` is the direction of the thing, and `{there}` of the landmark.
INTRODUCING = {
    "neither": (
        "{it} (|||{is} |{verbs} |{verbing} |{posed} ){link} {other}",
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
ACCOMPANYING = ("{landmark} {link} {it}{after}{there}", "{landmark}{there}(,|) {link} {it}{after}")
ACCOMPANYING_SENTENCES = lines("""
    (there is|i see|you can see|put|i want) {landmark}({there}(,|) {link} {it}{after}| {link} {it}{after}{there})
    {there_first}(is|there is|stands|you see) {landmark} {link} {it}{after}
""")
# By the name of the relation: the link, and the words after the thing.
ACCOMPANIED = {
    "BESIDE": (("(with|with|flanked by|surrounded by)", ""), ("(with|that has)", " (next to|beside|by|around|near) it")),
    "ON": (("(with|with|topped with|bearing|displaying)", ""), ("(with|with|that has)", " (|sitting )(on it|on top|in it|on top of it)")),
    "ABOVE": (("(with|that has)", " (|hanging )(above|over) it"),),
    "UNDER": (("(with|that has)", " (under it|underneath|below it|beneath it)"),),
    "BEFORE": (("(with|that has)", " (|parked |standing )in front of it"),),
    "BEHIND": (("(with|that has)", " behind it"),),
}  # fmt: skip

# Several mentions in one clause. `{all}` lists them.
TOGETHER = lines("""
    {all}(||| are|, all| together| are together|, side by side| stand| sit) {where}
    {where}(,| are| there are| i see| stand|:| there is| we have| you'll find) {all}
    (put|i want|there is|there are|i can see) {all} {where}
""")
# Of two, `{both}` is the plural, and `{other}` and `{there}` belong to the second.
ANY_PAIR = lines("""
    {it} and {other}(,| are| stand|) {where} and {there}(,|) (respectively|respectively|in that order)
    {it} and {other}(,| are|) (to the|on the|at the) {label} and (|the ){other_label}(,|) respectively
    (i am|i'm|you are|we stand|i sit) between {it} {where} and {other} {there}
    {it} and {other}(:|,|;) the (first|former) {where}(,| and) the (second|latter) {there}
""")
TWINS = lines("""
    (two|2|a pair of|there are two) {both}(:|,| -|, with) one {where}(,| and|, and) (one|the other|another) {there}
    {it} {where}(,| and|, and) (another|another one|a second one|one more|one|a matching one|the same) {there}
    {both} (|both ){where} and {there}
""")
TWINS_FLANKING = lines("""
    ({it}|{it}|one {noun})(|| stands| is| {verbing}) <(on |on |to |at |)(either|each) side(|| of {me}| of {me}| of the room)>
    (|||two ){both}(|| stand| are| {verbing}) <((on|on|to|along|down) (both|both|either|each) (sides|side)(|| of {me})|flanking {me}|(|to the |to {my} |on the |both )left and right|right and left)>
    <(on|to) (either side|each side|both sides)(| of {me})>(,| is| there is| stands|, i see) ({it}|{both})
    (there is|put|i want|i have) {it} <(on|to) (either|each) side(|| of {me})>
    (<(i am|you are|i stand|i'm standing|we are) (between|flanked by)> two {both}|{both} <(flank {me}|line both (sides|walls))>)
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
    (make sure|be sure|i hope|it's important that|note that|remember|i think|apparently|of course|sadly|oh and) {it} ({is} {adjective}|{verbs} {manner}|{is} (visible|switched on|in focus|in use))
    {it}'s ({parts} are|{part} is) ({adjective}|{colour}|missing|showing)
    (although|though|because|since|while|whenever|if|even if|now that) {it} {is} {adjective}, (it still works|i like it|nobody minds|that's fine|the place feels {mood})
    (regarding|about|concerning|with|for|on) {it}(,|:) (think|go for|i'd like|use|try|i prefer) ({material}|{colour}|something {adjective})
    (don't (forget|hide|change|crop|overdo)|never mind|ignore|emphasise|highlight|light|show off|do something with|go easy on) {it}
    (i|we|she|he|my (aunt|son|neighbour)|the (kids|guests)) (bought|found|built|inherited|painted|grew up with|spent (hours|years) (on|with|by)|could (sit|stay|play) (by|in|on|with)|will never sell|dream of|keep thinking about|took a photo of) {it}(|| last year| all day| years ago| as a child)
    {it} (no longer works|has been here for years|belonged to my (aunt|father)|cost a fortune|needs (cleaning|repair|a polish)|draws the eye|came first|never moves|takes up most of the space|casts a long shadow|is what you notice first|gets a lot of use|{transitive_s} the (room|scene|light))
    {it} ({verbing} {manner}|{adjective} and {adjective}|all {adjective}|in {colour}|slightly {adjective})
    (only|just|even|especially|mainly|at least) (|the {parts} of ){it} ({is} {adjective}|showing|matters|{is} lit)
    (there is|there's|you can see) ({stuff}|{a_part}|light) (on|all over|around|inside) {it}
    (the (best|oldest|main|brightest|only odd) (thing|part|piece)(| here) is|my favourite is|what stands out is|the star of the show is|all eyes are on) {it}
""")
REMARKS_ON_TWO = lines("""
    {it} ({transitive_s}|{transitive_ing}|{is} {transitive_ed} by) {other}
    {it} {is} (older|bigger|darker|newer|lower|nicer) than {other}
    {it} and {other} (are|look|should be) ({adjective}|the same colour|a set)
    {it} (goes well with|contrasts with|came with|{is} as {adjective} as) {other}
    (both|only|just) {it} and {other} (are|look|seem) {adjective}
    {it} {is} {adjective}(,| and|, but|, while|, whereas|;) {other} {adjective}
    (compared (to|with)|like|just like|along with|apart from|except for|thanks to) {it}, {other} (looks|seems|is) {adjective}
    (when|whenever|if|as|because) {it} {verbs}, {other} (does too|follows|shakes|stays still)
    (match|compare|swap the colours of|don't confuse) {it} (and|with) {other}
""")
REMARK_JOINTS = "((. |. |. |. |, |, |; |, and |, where | and |, but |, though | - |: |... |! ){remark}|(. |, |; |, {when} | {when} |. {filler}, ){remark})"
# `{noun}` is the last word of its name.
RESTATEMENTS = lines("""
    (not just any|and what a|quite a|such a|a really|no ordinary|i mean a|make it a|it is a|it's a) (|{adjective} ){noun}
    (yes|that's right|i repeat|again|i mean|that is)(,|:) {it}
""")
EACH_OF = "((each|every|one|each|the (first|last|biggest|smallest|nearest|other)|no) {name}|(each|either|any) one|the (whole lot|lot|group|set))"
AGAIN = (
    *["(the|the|the|the|the|the|the|the|the|that|that|this|(the|that) same|(the|that) (old|poor|big|very|whole)|my) "]
    * 9,
    "(our |your |her |their |his |such a |the (first|original|one|actual|above|given) |the {adjective} |||)",
)
VAGUELY = {
    "thing": "(the|this|that|the (whole|old|poor)) (thing|thing|piece|object|item|latter|former|contraption)",
    "creature": "(the|this|that|the (poor|little)) (animal|creature|beast|thing|pet|latter)",
    "person": "(the|this|that|the poor) (fellow|person|soul|individual|character|latter)",
}

ABSENT = lines("""
    (|but |there is |there's |with |definitely )no {noun}(|| at all| in sight| here| anywhere| please| {where})
    (without|don't add|do not include|leave out|there isn't|i don't want|i can't see|never show) ({it}|any {both})(|| {where})
    not {it} {where}
    (nothing|nothing at all|only empty space|there is nothing|nothing else) {where}
""")
JOINTS = (", ", ", ", ", ", ". ", ". ", ". ", "; ", " and ", " and ", ", and ", " while ", ", while ", ", with ", ", then ", ", but ", ", plus ", " - ", ", whereas ", ". meanwhile, ", ". then ", " and then ", ". and ", " & ", ". also, ", "\n")  # fmt: skip

# `{n}` is the count, in words or in digits.
COUNTS = lines("""
    {n} {name}
    {n} {name}
    {n} {name}
    {n} {name}
    {n} {name}
    {n} {name}
    (the|these|those|my|our|another|some) {n} {name}
    (exactly|precisely|about|around|roughly|at least|just|only|maybe|a good|a full|up to|nearly|something like) {n} {name}
    a (row|set|group|circle|cluster|line|ring|collection|stack|herd|flock|bunch|batch|handful|fleet|crew|grove|series) of {n} {name}
    {n} (identical|matching|different|separate|more|other|assorted|similar|extra|individual) {name}
    a (||{adjective} )({collective}|{collective}|{notion}|minimum|maximum|gang|band|squad|troop|convoy|battery|selection|gathering|parade) of {n} {name}
    ({filler}|{filler}|upwards of|close to|approximately|some|no more than|more or less|at most|say|the same|a mere|a whopping|those other|his|her|their|the last|the first|every one of the) {n} {name}
    ({less}( or |-| to |, maybe |, no, |, or rather ){n} {name}|{n} (of the|of the same|of the best|{filler}|{adjective} and|{adjective},|{such},|kinds of|copies of the same) {name})
    {name}(, | - |: |, i mean |, say |, make it |, {filler} |, about |, there are |, numbering ){n}(| altogether| in total| in number| at least| at most| will do| exactly| to be exact| in a row| pieces| {filler})(,|)
    ({digits}x {name}|{digits} x {name}|{name} x{digits}|{name} x {digits}|{name} [{n}]|{name}, {n} in all,)
""")
OTHER_COUNTS = {
    2: "(a pair of|a pair of|a couple of|a couple of|both|twin|a matching pair of|a couple)",
    3: "(a trio of|a threesome of)",
    4: "a quartet of",
    6: "(half a dozen|a half dozen)",
    12: "a dozen",
    20: "(thirty|50|a hundred|25|two dozen)",
}
POSED = (
    "(placed|set|positioned|located|parked|mounted|tucked|situated|perched|nestled|propped|pushed|anchored|moored|docked|"
    "suspended|stacked|piled|arranged|lined up|set up|laid out|pulled up|tucked away|half buried|half-hidden|hidden|"
    "built|planted|installed|seated|sprawled|spread out|scattered|abandoned|stranded|framed|silhouetted|displayed|fixed)"
)
DEFINITE = "(the |the |the |the |the |the |the |the |the |the |that |this |the (first|second|third|last|next|only|other|nearest) )"
DEFINITE_MANY = "(the |the |the |the |those |these |all the )"
SOME_MANY = "(|||||||some |some |some |several |a few |many |dozens of |lots of |a lot of |a number of |multiple |countless |rows of |various )"
OTHER_ARTICLES = "(my |my |our |||one |one |a single |1 |this |another |some (sort|kind|type) of |a (sort|kind) of |someone's |my (old|favourite|mother's) )"
