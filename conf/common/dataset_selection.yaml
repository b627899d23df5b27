# Who wrote: keys that select and group texts by their metadata.
where: {}  # keeps the texts with a value in a column: dataset.where.genre=novel, or a list as in [novel,tale]
by: null  # a column whose values are compared in place of periods; periods then names them, as in [F,M]
unit: auto  # what the tests count: author, work, document, passage or a column; auto takes authors if there are enough, else works
