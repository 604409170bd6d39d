name: files-example
runtime: yaml

resources:
  greeting:
    type: files:File
    properties:
      name: greeting.txt
      content: Hello
  receipt:
    type: files:File
    properties:
      name: receipt.txt
      content: The greeting has ${greeting.size} bytes

outputs:
  size: ${greeting.size}
