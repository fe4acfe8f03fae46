"""The technician's page for fitting a layout to the camera's picture."""

from table_controller.web.calibration.routes import router
from table_controller.web.calibration.side_routes import side_router

__all__ = ["router", "side_router"]
