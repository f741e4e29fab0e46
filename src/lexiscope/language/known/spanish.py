"""The rules for Spanish. A verb and its enclitics are one word, which has the verb's lemma."""

import re

from lexiscope.language.definition import Language

_ENCLITICS = "(?:[mts]e|n?os)(?:[mt]e|nos|l[aeo]s?)?|l[aeo]s?"
_HOSTS = "(.*?(?:[aeiáéí]r|[aá]ndo|[iy][eé]ndo|[áéíóú].*?[ae]|dá))"  # the last two: imperatives
_ACCENT_REMOVAL_TABLE = str.maketrans("áéíóú", "aeiou")
_VERB_ENDINGS = (
    "[oóéí]|[ae](?:s|n|mos)?|imos|[áé]is|ís|(?:aba|ía)[sn]?|[ai]ste|(?:a|ie)ron|ió|"
    f"[aií]d[oa]s?|(?:[aeiáéí]r|[aá]ndo|i[eé]ndo)(?:{_ENCLITICS})?|[aei]r(?:é|á[sn]?|ía[sn]?|emos)"
)
MAX_RARE_VERB_ZIPF = 3.0


def _repair_lemma(language: Language, form: str, lemma: str) -> str:
    """Return the corrected lemma of `form`, given the dictionary's `lemma`.

    The dictionary lists "darle" and "quedarse" as lemmas, and "amigas" as a form of a rare verb. A
    verb with enclitics gets its infinitive without "se", and such a plural gets its singular.
    """
    dictionary = language.dictionary
    if match := re.fullmatch(f"{_HOSTS}(?:{_ENCLITICS})", form):
        host = (
            match[1]
            if match[1].endswith(("aír", "eír", "oír"))
            else match[1].translate(_ACCENT_REMOVAL_TABLE)
        )
        host_lemma = dictionary.get(host, "").removesuffix("se") if host.endswith("ndo") else ""
        verb = host_lemma if host_lemma.endswith("r") else re.sub("(?:r|ndo)?$", "r", host, count=1)
        imperfect = verb[:-2] + ("aban" if verb.endswith("ar") else "ían")
        if verb in ("ir", "ser", "ver") or dictionary.get(imperfect, "").removesuffix("se") == verb:
            return verb
    if (
        form.endswith("as")
        and lemma == f"{form[:-1]}r"
        and language.get_zipf(lemma) < MAX_RARE_VERB_ZIPF
    ):
        return form[:-1] if language.get_zipf(form[:-1]) > MAX_RARE_VERB_ZIPF else lemma
    return re.sub("(?<=[aeií]r)se$", "", lemma)


LANGUAGE = Language(
    "es",
    function_words="""
        el la lo los las un uno una unos unas al del este esta esto estos estas éste ésta ese esa
        eso esos esas aquel aquella aquello aquellos aquellas cada todo toda todos todas otro otra
        otros otras mismo misma mismos mismas ambos ambas varios varias cualquier
        algún alguno alguna algunos algunas ningún ninguno ninguna algo nada alguien nadie
        mucho mucha muchos muchas poco poca pocos pocas tanto tanta tantos tantas
        yo tú él ella ello usted nosotros nosotras vosotros vosotras ellos ellas ustedes
        me te se nos os le les mí ti sí conmigo contigo mi mis tu tus su sus
        nuestro nuestra nuestros nuestras vuestro vuestra vuestros vuestras
        que qué quien quién quienes cual cuál cuales cuyo cuya cuyos cuyas
        como cómo donde dónde cuando cuándo
        ser soy eres es somos sois son era eras éramos eran fui fue fuimos fueron sido siendo sea
        sean será serán sería serían estar estoy estás está estamos están estaba estaban estuve
        estuvo haber he has ha hemos han había habían habrá habría haya hayan hubo hubiera hay
        no ni y e o u pero sino si porque aunque mientras pues más muy tan también ya aquí allí
        a ante bajo con contra de desde durante en entre hacia hasta mediante para por según sin
        sobre tras
    """,
    subject_pronouns="""
        yo tú vos él ella usted nosotros nosotras vosotros vosotras ellos ellas ustedes
    """,
    negators="no nunca jamás ni tampoco",
    modals="""
        poder puedo puedes puede podemos pueden pueda podía podían pudo podrá podría podrían
        debo debes debe debemos deben debía debería deberían
    """,
    one_letter_words="a e o u y",
    lemma_overrides="""
        al:a del:de conmigo:yo contigo:tú sí:sí sale:salir sales:salir mala:malo malas:malo
        dime:decir dale:dar hazte:hacer vámonos:ir vete:ir
    """,
    repair_lemma=_repair_lemma,
    irregular_forms="""
        abierto:abrir cubierto:cubrir descubierto:descubrir dicho:decir escrito:escribir
        hecho:hacer muerto:morir puesto:poner roto:romper visto:ver vuelto:volver
        fui:ir fue:ir fuimos:ir fueron:ir cuenta:contar muestra:mostrar vino:venir
    """,
    infinitive_endings=("ar", "er", "ir"),
    nominal_endings="res",
    inflections=(("[aei]r(?:se)?", f"(?:{_VERB_ENDINGS})"), ("o", "(?:os|as?)"), ("[ae]", "[ae]s")),
    enclitics=_ENCLITICS,
)
