"""Everyday English words that can stand in for each other as keywords. The lists are model-written."""

from collections import defaultdict

# Words for one thing, and after a colon its kinds.
_LINES = """
water: sea ocean lake river pond stream canal bay lagoon
sea ocean
stream creek brook
coast shore seashore seaside coastline: beach
harbour harbor port: marina
mountain: peak summit volcano
hill hillside
forest woodland: jungle rainforest
field: meadow pasture
rock stone: boulder pebble
path trail footpath
road: street highway lane
fog mist
sunset sundown dusk
sunrise dawn daybreak
autumn fall
tree: oak pine palm birch maple willow fir
flower bloom blossom: rose tulip lily orchid poppy daisy sunflower
bush shrub
fruit: apple pear banana grape cherry lemon
people: man woman child boy girl crowd
child kid: boy girl baby
animal: dog cat horse cow sheep goat pig deer bear fox wolf lion tiger elephant zebra giraffe monkey rabbit
dog: puppy
cat: kitten
horse: mare stallion foal pony
cow: bull calf
sheep: lamb ewe
deer: stag fawn elk caribou reindeer moose
bird: eagle hawk owl gull duck goose swan heron penguin parrot pigeon sparrow albatross
fish: shark salmon trout
insect: butterfly bee beetle ant dragonfly moth
reptile: snake lizard turtle tortoise crocodile iguana
vehicle: car truck lorry bus van tractor jeep
car automobile
truck lorry
bicycle bike
boat ship: sailboat yacht canoe kayak ferry
plane airplane aeroplane aircraft: jet glider
train: locomotive
railway railroad
building: house church temple mosque castle palace tower barn hotel skyscraper
house: cottage villa hut cabin
church: cathedral chapel
city town
shop store
statue sculpture
stairs staircase steps
"""


def stand_ins(broader: bool) -> dict[str, list[str]]:
    """For each word its synonyms and its kinds; with `broader`, also the words of which it is a kind."""
    found = defaultdict[str, list[str]](list)
    for line in _LINES.strip().splitlines():
        names, _, kinds = (part.split() for part in line.partition(":"))
        for name in names:
            found[name] += [other for other in names + kinds if other != name]
        for kind in kinds if broader else ():
            found[kind] += names
    return dict(found)
