"""The Python client's project: `pip install ./client` installs `contopic_client` alone.

The service's wheel carries this folder too, and the command imports `client.contopic_client`. So the service
needs no second distribution, and the two share no file when both are installed.
"""
