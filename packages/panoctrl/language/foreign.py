"""Prompts that the parser must learn to say it does not understand: other languages, and keys struck at random."""

import random
import string

from panoctrl.language.vocabulary import listed

# Places; things; adjectives; directions; verbs; the words for `with` and `and`.
_LANGUAGES = (
    """ein Zimmer, eine Küche, ein gemütliches Wohnzimmer, im Wald, ein Strand bei Nacht, ein helles Büro;
    ein Tisch, eine Lampe, ein Bett, der Stuhl, ein Fenster, zwei Bäume, ein Sofa, das Auto, eine Pflanze, ein Schrank;
    großer, blaue, altes, kleine, grünen, aus Holz; links, rechts von mir, hinter mir, vor mir, auf der linken Seite,
    zur Rechten, an der Decke, neben dem Regal; steht, ist, hängt, befindet sich; mit; und""",
    """une chambre, un salon chaleureux, dans la forêt, une plage au coucher du soleil, une cuisine moderne;
    une table, un canapé, un lit, la chaise, une fenêtre, deux arbres, une voiture, un piano, une lampe, des fleurs;
    rouge, bleue, ancien, en bois, vert; à gauche, à ma droite, derrière moi, devant moi, au plafond, à côté du mur;
    se trouve, est, il y a; avec; et""",
    """una habitación, una sala acogedora, en el bosque, una playa al atardecer, una cocina grande;
    una mesa, un sofá, una cama, la silla, una ventana, dos árboles, un coche, una lámpara, un televisor;
    rojo, azul, vieja, de madera, pequeño; a la izquierda, a mi derecha, detrás de mí, enfrente, delante, arriba;
    hay, está, se encuentra; con; y""",
    """una stanza, un soggiorno accogliente, nel bosco, una spiaggia al tramonto, una cucina;
    un tavolo, un divano, un letto, la sedia, una finestra, due alberi, una macchina, una lampada;
    rosso, blu, vecchia, di legno, grande; a sinistra, alla mia destra, dietro di me, davanti a me, sopra;
    c'è, si trova, sta; con; e""",
    """um quarto, uma sala de estar, na floresta, uma praia à noite, uma cozinha;
    uma mesa, um sofá, uma cama, a cadeira, uma janela, duas árvores, um carro; vermelho, azul, velha, de madeira;
    à esquerda, à minha direita, atrás de mim, na frente, em cima; há, fica, está; com; e""",
    """een kamer, een gezellige woonkamer, in het bos, een keuken; een tafel, een bank, een bed, de stoel, een raam,
    twee bomen, een lamp; rode, blauwe, oude, houten; links van mij, aan mijn rechterkant, achter me, voor mij;
    staat, er is, hangt; met; en""",
    """ett rum, ett mysigt kök, i skogen; ett bord, en soffa, en säng, en stol, ett fönster, två träd; röd, blå, gammal;
    till vänster, till höger om mig, bakom mig, framför mig; står, det finns; med; och""",
    """pokój, przytulna kuchnia, w lesie; stół, kanapa, łóżko, krzesło, okno, dwa drzewa; czerwona, niebieski, stary;
    po lewej stronie, po prawej, za mną, przede mną; stoi, jest; z; i""",
    """bir oda, sıcak bir mutfak, ormanda; bir masa, kanepe, yatak, sandalye, pencere; kırmızı, mavi, eski;
    solumda, sağ tarafta, arkamda, önümde; var, duruyor; ile; ve""",  # noqa: RUF001
    """sebuah kamar, ruang tamu, di hutan; meja, kursi, tempat tidur, jendela, dua pohon; merah, biru, besar;
    di sebelah kiri, di kanan saya, di belakang, di depan; ada, terletak; dengan; dan""",
)
# Cyrillic, Greek, Hebrew, Arabic, Devanagari, Thai, kana, Chinese, Hangul and emoji.
_SCRIPTS = (0x430, 0x3B1, 0x5D0, 0x627, 0x915, 0xE01, 0x3042, 0x5DE6, 0xAC00, 0x1F600)


def unintelligible(rng: random.Random) -> str:
    chance = rng.random()
    if chance < 0.22:
        first = rng.choice(_SCRIPTS)
        letters = [chr(first + step) for step in range(24)] if chance < 0.14 else list(string.ascii_lowercase)
        return " ".join("".join(rng.choices(letters, k=rng.randint(3, 9))) for _ in range(rng.randint(1, 6)))
    places, things, adjectives, directions, verbs, (holding,), (also,) = map(listed, rng.choice(_LANGUAGES).split(";"))

    def clause() -> str:
        words = rng.choice(things).split()
        if rng.random() < 0.5:
            words.insert(rng.choice([len(words) - 1, len(words)]), rng.choice(adjectives))
        parts = [
            " ".join(words),
            *rng.choices(verbs, k=rng.random() < 0.4),
            *rng.choices(directions, k=rng.random() < 0.8),
        ]
        return " ".join(parts if rng.random() < 0.7 else reversed(parts))

    body = rng.choice([", ", f" {also} "]).join(clause() for _ in range(rng.randint(1, 3)))
    place = rng.choice(places)
    return rng.choices([body, f"{place} {holding} {body}", f"{place}. {body}.", place], [5, 3, 1, 1])[0]
