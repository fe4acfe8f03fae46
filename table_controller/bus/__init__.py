"""MQTT topics, payloads, client and the embedded broker."""
