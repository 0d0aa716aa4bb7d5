"""The far end of `Release.client`: each line of input is one call of a `Client`."""

import json
import sys
from operator import attrgetter

from pydantic_core import to_jsonable_python

import onceward

if __name__ == "__main__":
    print(onceward.__file__, flush=True)
    with onceward.Client(sys.argv[1]) as client:
        for line in sys.stdin:
            method, arguments, options = json.loads(line)
            result = attrgetter(method)(client)(*arguments, **options)
            print(json.dumps(to_jsonable_python(result)), flush=True)
