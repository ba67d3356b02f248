from .stores.history import DEFAULT_NAMESPACE as DEFAULT_NAMESPACE
